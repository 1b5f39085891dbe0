; STAGE: searches

; CHECK-LABEL: @ends_with_its_stack:
; CHECK-NEXT: a stack of 24.
define void @ends_with_its_stack(i32 %x, ptr %moves) {
entry:
  %array = alloca [24 x i16]
  br label %trip
trip:
  %i = phi i32 [ 0, %entry ], [ %later, %trip ]
  %depth = phi i32 [ %x, %entry ], [ %deeper, %trip ]
  %from = getelementptr i32, ptr %moves, i32 %depth
  %move = load i32, ptr %from
  %deeper = add i32 %depth, %move
  %later = add i32 %i, 1
  %to = getelementptr i16, ptr %array, i32 %deeper
  store i16 1, ptr %to
  %more = icmp sge i32 %deeper, 0
  br i1 %more, label %trip, label %exit
exit:
  ret void
}

; CHECK-LABEL: @ends_with_its_input:
; CHECK-NEXT: a stack of 0.
define void @ends_with_its_input(i32 %x, ptr %moves) {
entry:
  %array = alloca [24 x i16]
  br label %trip
trip:
  %i = phi i32 [ 0, %entry ], [ %later, %trip ]
  %depth = phi i32 [ %x, %entry ], [ %deeper, %trip ]
  %from = getelementptr i32, ptr %moves, i32 %depth
  %move = load i32, ptr %from
  %deeper = add i32 %depth, %move
  %later = add i32 %i, 1
  %to = getelementptr i16, ptr %array, i32 %deeper
  store i16 1, ptr %to
  %more = icmp slt i32 %later, 100
  br i1 %more, label %trip, label %exit
exit:
  ret void
}

; CHECK-LABEL: @fills_a_table:
; CHECK-NEXT: a stack of 0.
define void @fills_a_table(i32 %x, ptr %moves) {
entry:
  %array = alloca [24 x i16]
  br label %trip
trip:
  %i = phi i32 [ 0, %entry ], [ %later, %trip ]
  %depth = phi i32 [ %x, %entry ], [ %deeper, %trip ]
  %from = getelementptr i32, ptr %moves, i32 %depth
  %move = load i32, ptr %from
  %deeper = add i32 %depth, %move
  %later = add i32 %i, 1
  %to = getelementptr i16, ptr %array, i32 %move
  store i16 1, ptr %to
  %more = icmp sge i32 %deeper, 0
  br i1 %more, label %trip, label %exit
exit:
  ret void
}
