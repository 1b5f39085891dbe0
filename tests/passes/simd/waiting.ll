; STAGE: waiting
; CHECK-LABEL: @through_a_helper:
; CHECK-NEXT: waits.
define void @through_a_helper(ptr %lock) {
entry:
  br label %loop
loop:
  %held = call i1 @try(ptr %lock)
  br i1 %held, label %loop, label %done
done:
  ret void
}

define internal i1 @try(ptr %lock) "runnel-helper" {
  %old = atomicrmw xchg ptr %lock, i32 1 monotonic
  %held = icmp ne i32 %old, 0
  ret i1 %held
}

; CHECK-LABEL: @gives_up:
; CHECK-NEXT: watches.
define void @gives_up(ptr %lock) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %old = atomicrmw xchg ptr %lock, i32 1 monotonic
  %held = icmp ne i32 %old, 0
  br i1 %held, label %latch, label %done
latch:
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 9
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @takes_tickets:
; CHECK-NEXT: runs on.
define void @takes_tickets(ptr %counter, i32 %n) {
entry:
  br label %loop
loop:
  %ticket = atomicrmw add ptr %counter, i32 1 monotonic
  %again = icmp ult i32 %ticket, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @strides_to_a_bound:
; CHECK-NEXT: runs on.
define void @strides_to_a_bound(i32 %x, ptr addrspace(1) %p, i32 %step, i32 %n) {
entry:
  br label %trip
trip:
  %i = phi i32 [ %x, %entry ], [ %next, %trip ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %v = load volatile i32, ptr addrspace(1) %at
  store i32 %v, ptr addrspace(1) %p
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %trip, label %end
end:
  ret void
}

; CHECK-LABEL: @polls_within_a_walk:
; CHECK-NEXT: waits.
define void @polls_within_a_walk(i32 %x, ptr addrspace(1) %flags, i32 %step, i32 %n) {
entry:
  br label %round
round:
  br label %trip
trip:
  %i = phi i32 [ %x, %round ], [ %next, %trip ]
  %all = phi i32 [ 1, %round ], [ %so_far, %trip ]
  %at = getelementptr i32, ptr addrspace(1) %flags, i32 %i
  %flag = load volatile i32, ptr addrspace(1) %at
  %so_far = and i32 %all, %flag
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %n
  br i1 %more, label %trip, label %judge
judge:
  %ready = icmp ne i32 %so_far, 0
  br i1 %ready, label %end, label %round
end:
  ret void
}
