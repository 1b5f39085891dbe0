; STAGE: atomic-idioms
; CHECK-LABEL: @reloads(
; CHECK-NOT: load
; CHECK: atomicrmw fadd ptr %p, float %x monotonic
; CHECK-NOT: cmpxchg
; CHECK: br label %done
define void @reloads(ptr %p, float %x) {
entry:
  br label %retry
retry:
  %old = load volatile float, ptr %p
  %sum = fadd float %x, %old
  %old.bits = bitcast float %old to i32
  %sum.bits = bitcast float %sum to i32
  %pair = cmpxchg ptr %p, i32 %old.bits, i32 %sum.bits monotonic monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret void
}

; CHECK-LABEL: @carries(
; CHECK-NOT: load
; CHECK: [[LESS:%.*]] = sub i32 0, %x
; CHECK: [[OLD:%.*]] = atomicrmw add ptr %p, i32 [[LESS]] acq_rel
; CHECK: ret i32 [[OLD]]
define i32 @carries(ptr %p, i32 %x) {
entry:
  %guess = load volatile i32, ptr %p
  br label %retry
retry:
  %old = phi i32 [ %guess, %entry ], [ %seen, %retry ]
  %sum = sub i32 %old, %x
  %pair = cmpxchg ptr %p, i32 %old, i32 %sum acq_rel monotonic
  %seen = extractvalue { i32, i1 } %pair, 0
  %lost = icmp ne i32 %old, %seen
  br i1 %lost, label %retry, label %done
done:
  ret i32 %old
}

; It waits for one value, as a ticket lock does.
; CHECK-LABEL: @waits(
; CHECK: cmpxchg
define void @waits(ptr %p, i32 %turn) {
entry:
  %mine = add i32 %turn, 0
  br label %retry
retry:
  %next = add i32 %mine, 1
  %pair = cmpxchg ptr %p, i32 %mine, i32 %next monotonic monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %done, label %retry
done:
  ret void
}
