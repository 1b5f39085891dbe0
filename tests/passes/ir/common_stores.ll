; STAGE: common-stores
; CHECK-LABEL: @three_ways(
; CHECK-NOT: store
; CHECK: [[VALUE:%.*]] = phi i32 [
; CHECK: store i32 [[VALUE]]
define void @three_ways(i32 %way, ptr %p, i64 %i) {
entry:
  switch i32 %way, label %c [ i32 0, label %a
                              i32 1, label %b ]
a:
  %at.a = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %at.a
  br label %join
b:
  %at.b = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 2, ptr %at.b
  br label %join
c:
  %at.c = getelementptr i32, ptr %p, i64 %i
  store i32 3, ptr %at.c
  br label %join
join:
  ret void
}

; CHECK-LABEL: @read_back(
; CHECK: store i32 1
; CHECK: store i32 2
define i32 @read_back(i1 %way, ptr %p, ptr %q) {
entry:
  br i1 %way, label %a, label %b
a:
  store i32 1, ptr %p
  %seen = load i32, ptr %q
  br label %join
b:
  store i32 2, ptr %p
  br label %join
join:
  %result = phi i32 [ %seen, %a ], [ 0, %b ]
  ret i32 %result
}

; CHECK-LABEL: @two_places(
; CHECK: store i32 1
; CHECK: store i32 2
define void @two_places(i1 %way, ptr %p) {
entry:
  br i1 %way, label %a, label %b
a:
  %at.a = getelementptr i32, ptr %p, i64 1
  store i32 1, ptr %at.a
  br label %join
b:
  %at.b = getelementptr i32, ptr %p, i64 2
  store i32 2, ptr %at.b
  br label %join
join:
  ret void
}
