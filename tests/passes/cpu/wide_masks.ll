; STAGE: cpu-wide-masks
; CHECK: sext <8 x i1> %mask to <8 x i32>
; CHECK: arithmetic.fence
; CHECK-NEXT: [[WIDE:%.*]] = bitcast
; CHECK-NEXT: %near = select <8 x i1> %mask
; CHECK: [[AGAIN:%.*]] = icmp slt <8 x i32> [[WIDE]], zeroinitializer
; CHECK-NEXT: %far = select <8 x i1> [[AGAIN]]
define void @two_blocks(<8 x float> %a, <8 x float> %b) {
entry:
  %mask = fcmp olt <8 x float> %a, %b
  %near = select <8 x i1> %mask, <8 x float> %a, <8 x float> %b
  br label %next
next:
  %far = select <8 x i1> %mask, <8 x float> %b, <8 x float> %a
  ret void
}

; A piece of a huge function may get a mask as an argument.
; CHECK-LABEL: @passed(
; CHECK-NEXT: entry:
; CHECK-NEXT: sext <4 x i1> %on to <4 x i32>
; CHECK: [[PASSED:%.*]] = bitcast <4 x float>
; CHECK: phi <4 x i32> [ {{%.*}}, %narrow ], [ [[PASSED]], %entry ]
define <4 x float> @passed(<4 x i1> %on, <4 x float> %x, i1 %c) {
entry:
  br i1 %c, label %narrow, label %done
narrow:
  %less = fcmp olt <4 x float> %x, zeroinitializer
  br label %done
done:
  %mask = phi <4 x i1> [ %less, %narrow ], [ %on, %entry ]
  %result = select <4 x i1> %mask, <4 x float> %x, <4 x float> zeroinitializer
  ret <4 x float> %result
}

; CHECK-LABEL: @long_logic(
; CHECK: [[BOTH:%.*]] = and <8 x i64>
; CHECK-NEXT: [[ON:%.*]] = icmp slt <8 x i64> [[BOTH]], zeroinitializer
; CHECK-NEXT: select <8 x i1> [[ON]], <8 x i64> %a
define <8 x i64> @long_logic(<8 x i64> %a, <8 x i64> %b, <8 x i64> %c) {
  %same = icmp eq <8 x i64> %a, %b
  %less = icmp ult <8 x i64> %b, %c
  %both = select <8 x i1> %same, <8 x i1> %less, <8 x i1> zeroinitializer
  %result = select <8 x i1> %both, <8 x i64> %a, <8 x i64> %c
  ret <8 x i64> %result
}
