; STAGE: array-loops budget=100
; CHECK-LABEL: @counted(
; CHECK: br i1 %done, label %exit, label %trip, !llvm.loop
define void @counted() {
entry:
  %a = alloca [8 x i32]
  br label %trip
trip:
  %i = phi i64 [ 0, %entry ], [ %next, %trip ]
  %at = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %trip
exit:
  ret void
}

; The array stays in memory whatever is unrolled.
; CHECK-LABEL: @indexed(
; CHECK-NOT: !llvm.loop
define i32 @indexed(i64 %which) {
entry:
  %a = alloca [8 x i32]
  br label %trip
trip:
  %i = phi i64 [ 0, %entry ], [ %next, %trip ]
  %at = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %trip
exit:
  %chosen = getelementptr i32, ptr %a, i64 %which
  %v = load i32, ptr %chosen
  ret i32 %v
}

; CHECK-LABEL: @too_long(
; CHECK-NOT: !llvm.loop
define void @too_long() {
entry:
  %a = alloca [80 x i32]
  br label %trip
trip:
  %i = phi i64 [ 0, %entry ], [ %next, %trip ]
  %at = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 80
  br i1 %done, label %exit, label %trip
exit:
  ret void
}

; A counter that shifts has no closed form, so the loop is rehearsed.
; CHECK-LABEL: @halving(
; CHECK: br i1 %done, label %exit, label %trip, !llvm.loop
; CHECK: llvm.loop.unroll.full
define void @halving() {
entry:
  %a = alloca [9 x i32]
  br label %trip
trip:
  %i = phi i64 [ 8, %entry ], [ %next, %trip ]
  %at = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %at
  %next = lshr i64 %i, 1
  %done = icmp eq i64 %next, 0
  br i1 %done, label %exit, label %trip
exit:
  ret void
}
