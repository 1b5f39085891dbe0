; STAGE: patience
; CHECK-LABEL: @counted:
; CHECK-NEXT: ends by itself.
define void @counted(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  store i32 %old, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @retry:
; CHECK-NEXT: ends by itself.
define void @retry(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %new = mul i32 %i, 3
  %pair = cmpxchg ptr addrspace(1) %p, i32 %i, i32 %new monotonic monotonic
  %next = extractvalue { i32, i1 } %pair, 0
  %more = icmp ne i32 %next, %i
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @semaphore:
; CHECK-NEXT: may not end.
define void @semaphore(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = atomicrmw sub ptr addrspace(1) %p, i32 1 monotonic
  %more = icmp slt i32 %next, 1
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @ring:
; CHECK-NEXT: may not end.
define void @ring(i32 %x, i32 %n, ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %old = atomicrmw xchg ptr addrspace(1) %at, i32 0 monotonic
  %next = xor i32 %i, 1
  %more = icmp eq i32 %old, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @expects_another_place:
; CHECK-NEXT: may not end.
define void @expects_another_place(i32 %x, ptr addrspace(1) %p, ptr addrspace(1) %q) {
entry:
  br label %loop
loop:
  %wanted = load volatile i32, ptr addrspace(1) %q
  %pair = cmpxchg ptr addrspace(1) %p, i32 %wanted, i32 2 monotonic monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}
