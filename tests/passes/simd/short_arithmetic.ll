; STAGE: short-arithmetic
; CHECK-LABEL: define {{.*}}@blurs(
; CHECK: mul i16
; CHECK: udiv i16
define void @blurs(i32 %x, i8 %a, i8 %b, ptr %out) {
  %left = zext i8 %a to i32
  %right = zext i8 %b to i32
  %weighted = mul i32 %left, 200
  %sum = add i32 %weighted, %right
  %mean = sdiv i32 %sum, 201
  %byte = trunc i32 %mean to i8
  store i8 %byte, ptr %out
  ret void
}

; CHECK-LABEL: define {{.*}}@needs_17_bits(
; CHECK-NOT: i16
define void @needs_17_bits(i32 %x, i8 %a, i8 %b, ptr %out) {
  %left = zext i8 %a to i32
  %right = zext i8 %b to i32
  %weighted = mul i32 %left, 257
  %sum = add i32 %weighted, %right
  %mean = sdiv i32 %sum, 258
  %byte = trunc i32 %mean to i8
  store i8 %byte, ptr %out
  ret void
}
