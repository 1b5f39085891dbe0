; STAGE: gpu-reading-loops
; CHECK-LABEL: @walk(
; CHECK-COUNT-33: load i32
; CHECK-NOT: load i32
; CHECK: {{^}}}
define i32 @walk(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  %more = add i32 %sum, %value
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

; Each address comes from the load before.
; CHECK-LABEL: @chase(
; CHECK: load i32
; CHECK-NOT: load i32
define i32 @chase(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %node = phi i32 [ 0, %entry ], [ %link, %loop ]
  %at = getelementptr i32, ptr %p, i32 %node
  %link = load i32, ptr %at
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %link
}

; CHECK-LABEL: @branching(
; CHECK-COUNT-3: store i32
; CHECK-NOT: store i32
; CHECK: {{^}}}
define void @branching(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  %is_negative = icmp slt i32 %value, 0
  br i1 %is_negative, label %clear, label %latch
clear:
  store i32 0, ptr %at
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, 6
  br i1 %again, label %loop, label %done
done:
  ret void
}
