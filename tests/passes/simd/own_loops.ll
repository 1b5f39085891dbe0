; STAGE: own-loops thorough=1 classes=1 lanes=8 flat=1
; CHECK-LABEL: ; @near_sum:
; CHECK-NEXT: ; widened.
; CHECK-LABEL: ; @shifted:
; CHECK-NEXT: ; left alone.
; CHECK-LABEL: ; @far_shifted:
; CHECK-NEXT: ; widened.
; CHECK-LABEL: ; @feeds_back:
; CHECK-NEXT: ; left alone.
; CHECK-LABEL: ; @sum_with_two_counters:
; CHECK-NEXT: ; left alone.

; The terms are made in lanes, with -0 where there is none, and are then added one by one.
; CHECK: define {{.*}}@near_sum.{{[0-9]+}}(
; CHECK: fdiv <8 x float>
; CHECK: splat (float -0.0
; CHECK: fadd float
define void @near_sum(ptr %in, ptr %out) {
entry:
  br label %trip
trip:
  %j = phi i64 [ 0, %entry ], [ %next, %end ]
  %sum = phi float [ 0.0, %entry ], [ %merged, %end ]
  %at = getelementptr inbounds float, ptr %in, i64 %j
  %v = load float, ptr %at
  %near = fcmp olt float %v, 1.0
  br i1 %near, label %add, label %end
add:
  %root = call float @llvm.sqrt.f32(float %v)
  %term = fdiv float 1.0, %root
  store float %term, ptr %at
  %more = fadd float %sum, %term
  br label %end
end:
  %merged = phi float [ %sum, %trip ], [ %more, %add ]
  %next = add nuw nsw i64 %j, 1
  %done = icmp eq i64 %next, 40
  br i1 %done, label %exit, label %trip
exit:
  store float %merged, ptr %out
  ret void
}

; Each trip reads what the seventh before it wrote.
define void @shifted(ptr %p) {
entry:
  br label %trip
trip:
  %j = phi i64 [ 0, %entry ], [ %next, %trip ]
  %from = getelementptr inbounds float, ptr %p, i64 %j
  %to = getelementptr inbounds float, ptr %from, i64 7
  %v = load float, ptr %from
  %root = call float @llvm.sqrt.f32(float %v)
  store float %root, ptr %to
  %next = add nuw nsw i64 %j, 1
  %done = icmp eq i64 %next, 40
  br i1 %done, label %exit, label %trip
exit:
  ret void
}

; The eighth is in another strip.
define void @far_shifted(ptr %p) {
entry:
  br label %trip
trip:
  %j = phi i64 [ 0, %entry ], [ %next, %trip ]
  %from = getelementptr inbounds float, ptr %p, i64 %j
  %to = getelementptr inbounds float, ptr %from, i64 8
  %v = load float, ptr %from
  %root = call float @llvm.sqrt.f32(float %v)
  store float %root, ptr %to
  %next = add nuw nsw i64 %j, 1
  %done = icmp eq i64 %next, 40
  br i1 %done, label %exit, label %trip
exit:
  ret void
}

; The sum so far decides the next term.
define void @feeds_back(ptr %in, ptr %out) {
entry:
  br label %trip
trip:
  %j = phi i64 [ 0, %entry ], [ %next, %trip ]
  %sum = phi float [ 1.0, %entry ], [ %more, %trip ]
  %at = getelementptr inbounds float, ptr %in, i64 %j
  %v = load float, ptr %at
  %term = fdiv float %v, %sum
  %more = fadd float %sum, %term
  %next = add nuw nsw i64 %j, 1
  %done = icmp eq i64 %next, 40
  br i1 %done, label %exit, label %trip
exit:
  store float %more, ptr %out
  ret void
}

; LLVM's loop vectoriser has better instructions for this.
define void @sum_with_two_counters(ptr %in, ptr %out, i64 %start) {
entry:
  br label %trip
trip:
  %j = phi i64 [ %start, %entry ], [ %next, %trip ]
  %count = phi i32 [ 0, %entry ], [ %counted, %trip ]
  %sum = phi i32 [ 0, %entry ], [ %more, %trip ]
  %at = getelementptr inbounds i8, ptr %in, i64 %j
  %byte = load i8, ptr %at
  %v = sext i8 %byte to i32
  %square = mul i32 %v, %v
  %cube = mul i32 %square, %v
  %more = add i32 %sum, %cube
  %next = add nuw nsw i64 %j, 1
  %counted = add nuw nsw i32 %count, 1
  %done = icmp eq i32 %counted, 4096
  br i1 %done, label %exit, label %trip
exit:
  store i32 %more, ptr %out
  ret void
}
