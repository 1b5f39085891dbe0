; STAGE: semantics plain fma=1
; CHECK-LABEL: define i32 @kernel(ptr %p,
; CHECK-NEXT: call float @llvm.fma.f32(
; CHECK: fpext
; CHECK: call float @llvm.fma.f32(
; CHECK-NEXT: fptrunc
; CHECK-NEXT: ret i32 8
define spir_func i32 @kernel(ptr noalias %p, float %a, half %h) {
  %fused = call float @llvm.fmuladd.f32(float %a, float %a, float %a)
  %widened = call half @llvm.fmuladd.f16(half %h, half %h, half %h)
  %size = call i32 @__runnel_sub_group_size()
  ret i32 %size
}

declare i32 @__runnel_sub_group_size()
