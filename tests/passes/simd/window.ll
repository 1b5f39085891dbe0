; STAGE: vectorise width=16 lanes=16 flat=1 wide=1 thorough=1
; CHECK-LABEL: define {{.*}}@halved.group(
; CHECK-COUNT-2: call <16 x i32> @llvm.masked.load
; CHECK: @__runnel_permute
; CHECK: @llvm.masked.gather
define void @halved(i32 %x, i32 %left, ptr %in, ptr %out) {
  %column = add i32 %x, %left
  %index = lshr i32 %column, 1
  %wide = zext nneg i32 %index to i64
  %from = getelementptr inbounds i32, ptr %in, i64 %wide
  %value = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %out, i32 %x
  store i32 %value, ptr %to
  ret void
}

; Its lanes span 3.5 registers.
; CHECK-LABEL: define {{.*}}@steep.group(
; CHECK-NOT: @__runnel_permute
; CHECK: {{^}}}
define void @steep(i32 %x, ptr %in, ptr %out) {
  %scaled = mul i32 %x, 7
  %index = lshr i32 %scaled, 1
  %wide = zext nneg i32 %index to i64
  %from = getelementptr inbounds i32, ptr %in, i64 %wide
  %value = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %out, i32 %x
  store i32 %value, ptr %to
  ret void
}
