; STAGE: vectorise width=16 lanes=16 flat=1 wide=1
; CHECK-LABEL: define {{.*}}@rows_of_four.group(
; CHECK-COUNT-4: load <4 x i32>
; CHECK-NOT: gather
; CHECK: {{^}}}
define void @rows_of_four(i32 %x, ptr %in, ptr %out) {
  %row = lshr i32 %x, 2
  %column = and i32 %x, 3
  %start = mul i32 %row, 100
  %index = add i32 %start, %column
  %wide = sext i32 %index to i64
  %from = getelementptr inbounds i32, ptr %in, i64 %wide
  %value = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %out, i32 %x
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: define {{.*}}@swapped_pairs.group(
; CHECK: shufflevector {{.*}}<i32 1, i32 0, i32 3, i32 2,
; CHECK-NOT: scatter
; CHECK: {{^}}}
define void @swapped_pairs(i32 %x, i32 %value, ptr %out) {
  %index = xor i32 %x, 1
  %wide = zext i32 %index to i64
  %to = getelementptr inbounds i32, ptr %out, i64 %wide
  %own = add i32 %value, %x
  store i32 %own, ptr %to
  ret void
}

; Where the fields begin depends on %shift.
; CHECK-LABEL: define {{.*}}@unaligned.group(
; CHECK: @llvm.masked.gather
define void @unaligned(i32 %x, i32 %shift, ptr %in, ptr %out) {
  %moved = add i32 %x, %shift
  %index = xor i32 %moved, 1
  %wide = sext i32 %index to i64
  %from = getelementptr inbounds i32, ptr %in, i64 %wide
  %value = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %out, i32 %x
  store i32 %value, ptr %to
  ret void
}
