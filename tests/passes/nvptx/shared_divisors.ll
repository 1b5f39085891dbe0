; STAGE: nvptx-shared-divisors
; CHECK-LABEL: @shared(
; CHECK: rcp.approx.ftz.f(float %d)
; CHECK-NOT: rcp.approx
; CHECK: br i1
; CHECK-COUNT-2: fdiv
define float @shared(float %x, float %y, float %d) {
  %p = fdiv float %x, %d
  %q = fdiv float %y, %d
  %sum = fadd float %p, %q
  ret float %sum
}

; A remainder may be subnormal.
; CHECK-LABEL: @flushed(
; CHECK-NOT: rcp.approx
; CHECK: ret
define float @flushed(float %x, float %y, float %d) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fdiv float %x, %d
  %q = fdiv float %y, %d
  %sum = fadd float %p, %q
  ret float %sum
}
