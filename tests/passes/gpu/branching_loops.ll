; STAGE: gpu-branching-loops
; CHECK-LABEL: @counted(
; CHECK: label %done, !llvm.loop [[COUNTED:![0-9]+]]
define void @counted(ptr %p, i64 %n) {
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
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @search(
; CHECK-NOT: !llvm.loop
; CHECK: ret void
define void @search(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i32, ptr %p, i64 %i
  %value = load i32, ptr %at
  %is_negative = icmp slt i32 %value, 0
  br i1 %is_negative, label %done, label %latch
latch:
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}

; CHECK: [[COUNTED]] = distinct !{[[COUNTED]], [[COUNT:![0-9]+]]}
; CHECK: [[COUNT]] = !{!"llvm.loop.unroll.count", i32 4}
