; STAGE: counted-exits
; CHECK-LABEL: @search(
; CHECK: br i1 %same, label %[[LATCH:.*]], label %done
; CHECK: [[LATCH]]:
; CHECK-NEXT: br i1 %more, label %loop, label %done
; CHECK: phi i32 [ %i, %[[LATCH]] ], [ %i, %loop ]
define i32 @search(ptr %from, i32 %key) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr %from, i32 %i
  %found = load i32, ptr %place
  %same = icmp eq i32 %found, %key
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  %stays = and i1 %more, %same
  br i1 %stays, label %loop, label %done
done:
  %last = phi i32 [ %i, %loop ]
  ret i32 %last
}

; CHECK-LABEL: @in_order(
; CHECK: br i1 %ended, label %done, label %[[LATCH:.*]]
; CHECK: [[LATCH]]:
; CHECK-NEXT: br i1 %stop, label %done, label %loop
define void @in_order(ptr %from) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 7, %entry ], [ %next, %loop ]
  %stop = load i1, ptr %from
  %next = add i32 %i, -1
  %ended = icmp eq i32 %i, 0
  %leaves = select i1 %ended, i1 true, i1 %stop
  br i1 %leaves, label %done, label %loop
done:
  ret void
}
