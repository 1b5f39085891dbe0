; STAGE: row-loops
; CHECK-LABEL: @in_place(
; CHECK-COUNT-2: !llvm.loop
define void @in_place(ptr %row) {
entry:
  br label %outer
outer:
  %span = phi i64 [ 4, %entry ], [ %half, %between ]
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %partner = xor i64 %i, %span
  %from = getelementptr i32, ptr %row, i64 %partner
  %to = getelementptr i32, ptr %row, i64 %i
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %inner, label %between
between:
  %half = lshr i64 %span, 1
  %again = icmp ne i64 %half, 0
  br i1 %again, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: @once_each(
; CHECK-NOT: br {{.*}} !llvm.loop
define void @once_each(ptr %row) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %row, i64 %i
  %value = load i32, ptr %at
  %twice = shl i32 %value, 1
  store i32 %twice, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @long_row(
; CHECK-NOT: br {{.*}} !llvm.loop
define void @long_row(ptr %row) {
entry:
  br label %outer
outer:
  %span = phi i64 [ 4, %entry ], [ %half, %between ]
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %partner = xor i64 %i, %span
  %from = getelementptr i32, ptr %row, i64 %partner
  %to = getelementptr i32, ptr %row, i64 %i
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 256
  br i1 %more, label %inner, label %between
between:
  %half = lshr i64 %span, 1
  %again = icmp ne i64 %half, 0
  br i1 %again, label %outer, label %done
done:
  ret void
}
