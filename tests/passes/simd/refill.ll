; STAGE: refill flat=1 thorough=1
; CHECK: ; @chase:
; CHECK-NEXT: ; refilled.
; CHECK: ; @by_id:
; CHECK-NEXT: ; left alone.
; CHECK-LABEL: define {{.*}}@chase(
; CHECK: turn:
; CHECK: br i1 {{%.*}}, label %entry, label %walk
; CHECK: next_turn:
; CHECK: br i1 {{%.*}}, label %turn, label %done
define void @chase(i32 %x, ptr %links, ptr %out) {
entry:
  br label %walk
walk:
  %node = phi i32 [ %x, %entry ], [ %link, %walk ]
  %at = getelementptr i32, ptr %links, i32 %node
  %link = load i32, ptr %at
  %more = icmp sgt i32 %link, 0
  br i1 %more, label %walk, label %found
found:
  %to = getelementptr i32, ptr %out, i32 %x
  store i32 %node, ptr %to
  ret void
}

define void @by_id(i32 %x, i32 %n, ptr %out) {
entry:
  br label %walk
walk:
  %i = phi i32 [ %x, %entry ], [ %next, %walk ]
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 0, ptr %to
  %next = add i32 %i, 64
  %more = icmp slt i32 %next, %n
  br i1 %more, label %walk, label %end
end:
  ret void
}
