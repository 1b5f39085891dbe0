; STAGE: cpu-excess-precision
; CHECK-LABEL: @sum(
; CHECK: %total = phi float [ 0.000000e+00, %entry ], [ %next, %loop ]
; CHECK: [[X:%.*]] = fpext half %x to float
; CHECK: %next = fadd reassoc float %total, [[X]]
; CHECK: [[ROUNDED:%.*]] = fptrunc float %next to half
; CHECK: ret half [[ROUNDED]]
define half @sum(ptr %from, i1 %again) {
entry:
  br label %loop
loop:
  %total = phi half [ 0.0, %entry ], [ %next, %loop ]
  %x = load half, ptr %from
  %next = fadd reassoc half %total, %x
  br i1 %again, label %loop, label %done
done:
  ret half %next
}

; CHECK-LABEL: @strict(
; CHECK: fadd half
; CHECK: fptrunc reassoc float %x to half
define half @strict(half %a, float %x, ptr %to) {
  %twice = fadd half %a, %a
  store half %twice, ptr %to
  %rounded = fptrunc reassoc float %x to half
  ret half %rounded
}

; CHECK-LABEL: @packed(
; CHECK: insertelement <2 x half> %bits
define <2 x half> @packed(<2 x half> %bits, half %a) {
  %twice = fadd reassoc half %a, %a
  %pair = insertelement <2 x half> %bits, half %twice, i32 0
  ret <2 x half> %pair
}
