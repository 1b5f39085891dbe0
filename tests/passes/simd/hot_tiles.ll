; STAGE: layout wide=1 lanes=16 flat=1 thorough=1

; Each gather waits for the one before, and further parts fill that time.
; CHECK-LABEL: @chase:
; CHECK-NEXT: 4x16 lanes along x.
define void @chase(i32 %x, ptr %links, ptr %out) {
entry:
  br label %trip
trip:
  %i = phi i32 [ 0, %entry ], [ %later, %trip ]
  %node = phi i32 [ %x, %entry ], [ %link, %trip ]
  %from = getelementptr i32, ptr %links, i32 %node
  %link = load i32, ptr %from
  %later = add i32 %i, 1
  %more = icmp slt i32 %later, 100
  br i1 %more, label %trip, label %exit
exit:
  %to = getelementptr i32, ptr %out, i32 %x
  store i32 %link, ptr %to
  ret void
}
