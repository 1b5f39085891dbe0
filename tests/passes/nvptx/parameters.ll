; STAGE: nvptx-parameters ptx
; CHECK-NOT: mov.b64 {{.*}}_param_
; CHECK: selp.b32
; CHECK-NOT: mov.b64 {{.*}}_param_
define i32 @choice(i32 noundef %a, i32 noundef %b, i1 %c) {
  %chosen = select i1 %c, i32 %a, i32 %b
  ret i32 %chosen
}

define ptr @pointers(ptr noundef dereferenceable(4) %a, ptr noundef dereferenceable(4) %b, i1 %c) {
  %chosen = select i1 %c, ptr %a, ptr %b
  ret ptr %chosen
}

define i32 @element(<4 x i32> noundef %vector, i32 %index) {
  %element = extractelement <4 x i32> %vector, i32 %index
  ret i32 %element
}
