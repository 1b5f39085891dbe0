; STAGE: nvptx-flags

; CHECK-LABEL: @lasting(
; CHECK: [[PROCESSOR:%.*]] = call i32 asm sideeffect "mov.u32 $0, %smid;"
; CHECK-NEXT: [[ZERO:%.*]] = lshr i32 [[PROCESSOR]], 31
; CHECK-NEXT: [[ONE:%.*]] = xor i32 [[ZERO]], 1
; CHECK-NEXT: select i1 %c, i32 [[ONE]], i32 0
; CHECK: later:
; CHECK: xor i64 {{.*}}, 4607182418800017408
; CHECK: select i1 %c, double {{%.*}}, double 0.0
define void @lasting(i32 %n, ptr %out) {
entry:
  %c = icmp sgt i32 %n, 0
  %flag = zext i1 %c to i32
  br label %later
later:
  %real = uitofp i1 %c to double
  store double %real, ptr %out
  store i32 %flag, ptr %out
  ret void
}

; CHECK-LABEL: @within_a_block(
; CHECK-NOT: smid
; CHECK: ret void
define void @within_a_block(i32 %n, ptr %out) {
  %c = icmp sgt i32 %n, 0
  %flag = zext i1 %c to i32
  store i32 %flag, ptr %out
  ret void
}
