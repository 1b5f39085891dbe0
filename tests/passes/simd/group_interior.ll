; STAGE: group-interior group=8 flat=1 thorough=1
; CHECK: ; @halo:
; CHECK-NEXT: ; has an interior.
; CHECK: ; @by_data:
; CHECK-NEXT: ; has none.
; The second trip is for four work-items.
; CHECK: @__runnel_listed.8(<8 x i32> <i32 0, i32 4, i32 8, i32 12, i32 16, i32 20, i32 400, i32 404>
; CHECK: define {{.*}} i1 @halo{{.*}}.test(
; CHECK: @llvm.smax.i32(
define void @halo(i32 %x, i32 %left, ptr addrspace(1) %in, ptr addrspace(3) %tile) {
entry:
  br label %fill
fill:
  %i = phi i32 [ %x, %entry ], [ %next, %fill ]
  %row = udiv i32 %i, 6
  %column = urem i32 %i, 6
  %loose = add i32 %left, %column
  %clamped = call i32 @llvm.smax.i32(i32 %loose, i32 0)
  %start = mul i32 %row, 100
  %index = add i32 %start, %clamped
  %wide = sext i32 %index to i64
  %from = getelementptr i32, ptr addrspace(1) %in, i64 %wide
  %value = load i32, ptr addrspace(1) %from
  %cell = zext i32 %i to i64
  %to = getelementptr i32, ptr addrspace(3) %tile, i64 %cell
  store i32 %value, ptr addrspace(3) %to
  %next = add i32 %i, 8
  %more = icmp ult i32 %next, 12
  br i1 %more, label %fill, label %done
done:
  ret void
}

define void @by_data(i32 %x, ptr addrspace(1) %in, ptr addrspace(3) %tile) {
  %own = zext nneg i32 %x to i64
  %at = getelementptr inbounds i64, ptr addrspace(1) %in, i64 %own
  %index = load i64, ptr addrspace(1) %at
  %to = getelementptr i32, ptr addrspace(3) %tile, i64 %index
  store i32 1, ptr addrspace(3) %to
  ret void
}
