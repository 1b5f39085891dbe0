; STAGE: gpu-rows
; CHECK-LABEL: @odd_pitch(
; CHECK: load <4 x i32>, {{.*}} align 16
; CHECK: store <4 x i32> {{.*}} align 16
define void @odd_pitch(i32 %x, i32 %n, ptr noalias align 16 %in, ptr noalias align 16 %out) {
entry:
  %start = mul i32 %x, 101
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %start, %i
  %from = getelementptr float, ptr %in, i32 %index
  %to = getelementptr float, ptr %out, i32 %index
  %value = load float, ptr %from
  store float %value, ptr %to
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @neighbours_overlap(
; CHECK-NOT: <4 x i32>
define void @neighbours_overlap(i32 %x, i32 %n, ptr noalias align 16 %in, ptr noalias align 16 %out) {
entry:
  %start = mul i32 %x, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %start, %i
  %from = getelementptr float, ptr %in, i32 %index
  %to = getelementptr float, ptr %out, i32 %index
  %value = load float, ptr %from
  store float %value, ptr %to
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @buffers_may_overlap(
; CHECK-NOT: <4 x i32>
define void @buffers_may_overlap(i32 %x, i32 %n, ptr align 16 %in, ptr align 16 %out) {
entry:
  %start = mul i32 %x, 101
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = add i32 %start, %i
  %from = getelementptr float, ptr %in, i32 %index
  %to = getelementptr float, ptr %out, i32 %index
  %value = load float, ptr %from
  store float %value, ptr %to
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}
