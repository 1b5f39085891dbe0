; STAGE: low-halves,instcombine<no-verify-fixpoint>
target datalayout = "e-i64:64-n8:16:32:64"

; CHECK-LABEL: define {{.*}} @counter(
; CHECK: [[I:%.*]] = phi i32
; CHECK: add i32 [[I]], %step
define void @counter(i32 %first, i32 %step, i32 %n, ptr %p) {
entry:
  %start = zext i32 %first to i64
  %wide_step = zext i32 %step to i64
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %index = and i64 %i, 4294967295
  %at = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %at
  %next = add nuw nsw i64 %index, %wide_step
  %low = trunc i64 %next to i32
  %more = icmp ult i32 %low, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}} @neighbour(
; CHECK: add i32 %id, -1
; CHECK: getelementptr i32, ptr %p
define void @neighbour(i32 %id, ptr %p) {
  %wide = zext i32 %id to i64
  %sum = add nuw nsw i64 %wide, 4294967295
  %before = and i64 %sum, 4294967295
  %bytes = shl i64 %wide, 2
  %at = getelementptr i8, ptr %p, i64 %bytes
  store i64 %before, ptr %at
  ret void
}

; CHECK-LABEL: define {{.*}} @carry(
; CHECK: %sum = add i64 %a, %b
; CHECK: lshr i64 %sum, 32
define i64 @carry(i64 %a, i64 %b, ptr %p) {
  %sum = add i64 %a, %b
  %low = and i64 %sum, 4294967295
  store i64 %low, ptr %p
  %high = lshr i64 %sum, 32
  ret i64 %high
}
