; STAGE: cpu-mask-faults wide=1
; CHECK-LABEL: @one_lane(
; CHECK-NEXT: extractelement <4 x i16> %v, i64 2
; CHECK-NEXT: getelementptr i16, ptr %p, i32 2
; CHECK-NEXT: store i16
define void @one_lane(<4 x i16> %v, ptr %p) {
  call void @llvm.masked.store.v4i16.p0(<4 x i16> %v, ptr %p, <4 x i1> <i1 0, i1 0, i1 1, i1 0>)
  ret void
}

; CHECK-LABEL: @shuffled_load(
; CHECK: [[FENCED:%.*]] = call <4 x float> @llvm.arithmetic.fence
; CHECK-NEXT: shufflevector <4 x float> [[FENCED]]
define void @shuffled_load(ptr %p, <4 x i1> %mask) {
  %v = call <4 x float> @llvm.masked.load.v4f32.p0(ptr %p, <4 x i1> %mask, <4 x float> poison)
  %reversed = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret void
}

; CHECK-LABEL: @added_load(
; CHECK: [[FENCED:%.*]] = call <4 x float> @llvm.arithmetic.fence
; CHECK-NEXT: fadd <4 x float> [[FENCED]]
define void @added_load(ptr %p, <4 x i1> %mask) {
  %v = call <4 x float> @llvm.masked.load.v4f32.p0(ptr %p, <4 x i1> %mask, <4 x float> poison)
  %sum = fadd <4 x float> %v, splat (float 1.0)
  ret void
}

; CHECK-LABEL: @constant_lanes(
; CHECK: and <4 x i1> %{{.*}}, <i1 true, i1 false, i1 true, i1 false>
; CHECK-NEXT: or <4 x i1> %{{.*}}, <i1 false, i1 false, i1 false, i1 true>
define void @constant_lanes(<2 x i1> %mask) {
  %wider = shufflevector <2 x i1> %mask, <2 x i1> <i1 0, i1 1>, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  ret void
}
