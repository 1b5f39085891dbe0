; STAGE: cpu-primitives arm=1
; CHECK-COUNT-2: @llvm.aarch64.neon.frsqrts.v4f32
; CHECK: @llvm.aarch64.neon.tbl2.v16i8
define void @both(<8 x float> %x, <4 x i32> %low, <4 x i32> %high, <4 x i32> %indices) {
  call <8 x float> @__runnel_rsqrt_estimate.v8(<8 x float> %x)
  call <4 x i32> @__runnel_permute(<4 x i32> %low, <4 x i32> %high, <4 x i32> %indices)
  ret void
}

declare <8 x float> @__runnel_rsqrt_estimate.v8(<8 x float>)
declare <4 x i32> @__runnel_permute(<4 x i32>, <4 x i32>, <4 x i32>)
