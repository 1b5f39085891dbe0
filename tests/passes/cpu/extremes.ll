; STAGE: cpu-extremes
; CHECK-LABEL: @network(
; CHECK: fcmp uno float %a, %c
; CHECK: br i1 {{.*}}, !prof
; CHECK-COUNT-4: call float @llvm.m{{in|ax}}num
; CHECK: fcmp olt float %b, %a
; CHECK: phi float
define float @network(float %a, float %b, float %c, float %d) {
  %ab = call float @llvm.minnum.f32(float %a, float %b)
  %cd = call float @llvm.maxnum.f32(float %c, float %d)
  %low = call float @llvm.minnum.f32(float %ab, float %cd)
  %all = call float @llvm.maxnum.f32(float %low, float %d)
  ret float %all
}

; CHECK-LABEL: @running_maximum(
; CHECK: fcmp ogt float %x, %best
; CHECK: call float @llvm.maxnum.f32(float %x, float %doubtful)
define float @running_maximum(ptr %from, float %start) {
entry:
  br label %loop
loop:
  %best = phi float [ 0.0, %entry ], [ %better, %loop ]
  %doubtful = phi float [ %start, %entry ], [ %other, %loop ]
  %x = load volatile float, ptr %from
  %better = call float @llvm.maxnum.f32(float %x, float %best)
  %other = call float @llvm.maxnum.f32(float %x, float %doubtful)
  %again = fcmp olt float %better, %other
  br i1 %again, label %loop, label %done
done:
  ret float %better
}
