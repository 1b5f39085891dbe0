; STAGE: cpu-masked-counts
; CHECK-LABEL: @borrow(
; CHECK: [[LESS:%.*]] = add <8 x i64> %high, splat (i64 -1)
; CHECK: select <8 x i1> %under, <8 x i64> [[LESS]], <8 x i64> %high
define <8 x i64> @borrow(<8 x i64> %high, <8 x i1> %under) {
  %one = zext <8 x i1> %under to <8 x i64>
  %rest = sub <8 x i64> %high, %one
  ret <8 x i64> %rest
}

; CHECK-LABEL: @from_the_flag(
; CHECK-NOT: select
define <8 x i64> @from_the_flag(<8 x i64> %high, <8 x i1> %under) {
  %one = zext <8 x i1> %under to <8 x i64>
  %rest = sub <8 x i64> %one, %high
  ret <8 x i64> %rest
}
