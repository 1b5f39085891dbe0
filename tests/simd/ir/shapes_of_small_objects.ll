; STAGE: shapes
; An index that wraps would leave a small object, so the address is strided although the extension may not be.
; CHECK: index: likely 1.
; CHECK: inside: stride 4.
; CHECK: anywhere: likely 4.
define void @f(i32 %x, i32 %n, ptr %p) {
  %sum = add i32 %x, %n
  %index = zext i32 %sum to i64
  %inside = getelementptr inbounds float, ptr %p, i64 %index
  %anywhere = getelementptr float, ptr %p, i64 %index
  ret void
}
