; STAGE: back-edges
; CHECK-LABEL: @with_continue(
; CHECK: br label %loop, !llvm.loop
; CHECK: br i1 %skips, label %loop.again, label %rest
; CHECK: br i1 %goes_on, label %loop.again, label %done
define void @with_continue(i1 %skips, i1 %goes_on) {
entry:
  br label %loop
loop:
  br i1 %skips, label %loop, label %rest
rest:
  br i1 %goes_on, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0}
