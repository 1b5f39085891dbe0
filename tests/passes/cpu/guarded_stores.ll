; STAGE: cpu-guarded-stores
; CHECK-LABEL: @filters(
; CHECK: [[SPARE:%.*]] = alloca
; CHECK: [[PLACE:%.*]] = select i1 %drops, ptr [[SPARE]], ptr %to, !unpredictable
; CHECK: store i32 %value, ptr [[PLACE]]
; CHECK: select i1 %drops, i64 %count, i64 %more
; CHECK-NOT: keep:
define void @filters(ptr %in, ptr %out, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %count = phi i64 [ 0, %entry ], [ %kept, %latch ]
  %from = getelementptr i32, ptr %in, i64 %i
  %value = load i32, ptr %from
  %drops = icmp slt i32 %value, 0
  br i1 %drops, label %latch, label %keep
keep:
  %to = getelementptr i32, ptr %out, i64 %count
  store i32 %value, ptr %to
  %more = add i64 %count, 1
  br label %latch
latch:
  %kept = phi i64 [ %count, %loop ], [ %more, %keep ]
  %next = add i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The guard may be what makes the load safe.
; CHECK-LABEL: @follows(
; CHECK-NOT: select
; CHECK: copy:
define void @follows(ptr %links, ptr %out) {
entry:
  br label %loop
loop:
  %link = load volatile ptr, ptr %links
  %is_set = icmp ne ptr %link, null
  br i1 %is_set, label %copy, label %latch
copy:
  %value = load i32, ptr %link
  store i32 %value, ptr %out
  br label %latch
latch:
  br label %loop
}

; CHECK-LABEL: @searches(
; CHECK: %next = select i1 %is_less, i64 %middle, i64 %low, !unpredictable
define i64 @searches(ptr %sorted, i32 %key) {
entry:
  br label %loop
loop:
  %low = phi i64 [ 0, %entry ], [ %next, %loop ]
  %step = phi i64 [ 512, %entry ], [ %half, %loop ]
  %middle = add i64 %low, %step
  %at = getelementptr i32, ptr %sorted, i64 %middle
  %value = load i32, ptr %at
  %is_less = icmp slt i32 %value, %key
  %next = select i1 %is_less, i64 %middle, i64 %low
  %half = lshr i64 %step, 1
  %again = icmp ne i64 %half, 0
  br i1 %again, label %loop, label %done
done:
  ret i64 %next
}
