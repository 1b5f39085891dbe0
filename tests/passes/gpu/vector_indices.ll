; STAGE: gpu-vector-indices
; CHECK-LABEL: @chosen(
; CHECK-COUNT-3: select i1
; CHECK-NOT: extractelement <4 x float> %v, i32 %i
define float @chosen(<4 x float> %v, i32 %i) {
  %element = extractelement <4 x float> %v, i32 %i
  ret float %element
}
