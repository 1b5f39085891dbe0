; STAGE: vectorise width=16 lanes=16 flat=1 wide=1 thorough=1
; CHECK-LABEL: define {{.*}}@split.group(
; CHECK: [[HEAD:%.*]] = call <16 x i32> @llvm.masked.load
; CHECK: call <16 x i32> @llvm.masked.load{{.*}}, <16 x i32> [[HEAD]])
; CHECK: @llvm.masked.gather
define void @split(i32 %x, ptr %in, ptr %out) {
  %row = udiv i32 %x, 18
  %column = urem i32 %x, 18
  %start = mul i32 %row, 100
  %index = add i32 %start, %column
  %from = getelementptr inbounds i32, ptr %in, i32 %index
  %value = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %out, i32 %x
  store i32 %value, ptr %to
  ret void
}
