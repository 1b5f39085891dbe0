; STAGE: scalar-edges
; CHECK-LABEL: define {{.*}}@bounded(
; CHECK: [[ALL:%.*]] = call i1 @__runnel_tile_all(
; CHECK: br i1 [[ALL]], label %work, label %none
; CHECK: call void @__runnel_tile_edge()
; CHECK: [[NONE:%.*]] = call i1 @__runnel_tile_all(
; CHECK: br i1 [[NONE]], label %end, label %edge
define void @bounded(i32 %x, i32 %first, i32 %n, ptr %p) {
entry:
  %id = add i32 %first, %x
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %work, label %end
work:
  %at = getelementptr inbounds i32, ptr %p, i32 %id
  store i32 1, ptr %at
  br label %end
end:
  ret void
}

; Both ends of every row would be scalar.
; CHECK-LABEL: define {{.*}}@margins(
; CHECK-NOT: call
; CHECK: ret void
define void @margins(i32 %x, i32 %first, i32 %n, ptr %p) {
entry:
  %id = add i32 %first, %x
  %after_first = icmp ne i32 %id, 0
  %before_last = icmp ult i32 %id, %n
  %inside = and i1 %after_first, %before_last
  br i1 %inside, label %work, label %end
work:
  %at = getelementptr inbounds i32, ptr %p, i32 %id
  store i32 1, ptr %at
  br label %end
end:
  ret void
}

; Every group would have such an edge.
; CHECK-LABEL: define {{.*}}@local_id(
; CHECK-NOT: call
; CHECK: ret void
define void @local_id(i32 %x, i32 %n, ptr %p) {
entry:
  %inside = icmp ult i32 %x, %n
  br i1 %inside, label %work, label %end
work:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}

; CHECK-LABEL: define {{.*}}@on_data(
; CHECK-NOT: call
; CHECK: ret void
define void @on_data(i32 %x, i32 %n, ptr %p) {
entry:
  %at = getelementptr inbounds i32, ptr %p, i32 %x
  %value = load i32, ptr %at
  %small = icmp ult i32 %value, %n
  br i1 %small, label %work, label %end
work:
  store i32 1, ptr %at
  br label %end
end:
  ret void
}

; Starting again would repeat the atomic.
; CHECK-LABEL: define {{.*}}@after_a_side_effect(
; CHECK-NOT: call
; CHECK: ret void
define void @after_a_side_effect(i32 %x, i32 %first, i32 %n, ptr %p) {
entry:
  %ticket = atomicrmw add ptr %p, i32 1 monotonic
  %id = add i32 %first, %x
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %work, label %end
work:
  store i32 %ticket, ptr %p
  br label %end
end:
  ret void
}
