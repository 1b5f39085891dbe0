; STAGE: full-tiles
; CHECK-LABEL: define {{.*}}@clamped(
; CHECK: [[LEFT:%.*]] = call i32 @__runnel_tile_stride.32(
; CHECK: [[ALL:%.*]] = call i1 @__runnel_tile_all(
; CHECK: br i1 [[ALL]], label %entry, label %entry.general
; CHECK: getelementptr inbounds i32, ptr %p, i32 [[LEFT]]
define void @clamped(i32 %x, ptr %p) {
entry:
  %before = add i32 %x, -1
  %left = call i32 @llvm.smax.i32(i32 %before, i32 0)
  %at = getelementptr inbounds i32, ptr %p, i32 %left
  store i32 1, ptr %at
  ret void
}

; Most tiles would hold the end of a row.
; CHECK-LABEL: define {{.*}}@short_rows(
; CHECK-NOT: call
; CHECK: ret void
define void @short_rows(i32 %x, ptr %p) {
entry:
  %column = urem i32 %x, 21
  %at = getelementptr inbounds i32, ptr %p, i32 %column
  store i32 1, ptr %at
  ret void
}

; The region's start cannot know the bound.
; CHECK-LABEL: define {{.*}}@loaded_bound(
; CHECK-NOT: __runnel
; CHECK: ret void
define void @loaded_bound(i32 %x, ptr %p) {
entry:
  %last = load i32, ptr %p
  %index = call i32 @llvm.smin.i32(i32 %x, i32 %last)
  %at = getelementptr inbounds i32, ptr %p, i32 %index
  store i32 1, ptr %at
  ret void
}
