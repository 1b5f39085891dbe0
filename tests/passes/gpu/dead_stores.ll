; STAGE: shared-bases gpu-dead-stores

; Until they share a base, the access in the branch may be of the same element.
; CHECK-LABEL: @overwritten(
; CHECK-NOT: store
; CHECK: other:
; CHECK: store double 0.0
; CHECK: end:
; CHECK-NOT: load
; CHECK: store double %less
define void @overwritten(ptr addrspace(1) %p, i32 %row, i32 %step, i1 %c) {
entry:
  br label %trip
trip:
  %j = phi i32 [ 0, %entry ], [ %next, %end ]
  %i = add i32 %row, %j
  %wide = sext i32 %i to i64
  %at = getelementptr double, ptr addrspace(1) %p, i64 %wide
  %old = load double, ptr addrspace(1) %at
  %twice = fadd double %old, %old
  store double %twice, ptr addrspace(1) %at
  br i1 %c, label %other, label %end
other:
  %far = add i32 %i, 78
  %far_wide = sext i32 %far to i64
  %there = getelementptr double, ptr addrspace(1) %p, i64 %far_wide
  store double 0.0, ptr addrspace(1) %there
  br label %end
end:
  %again = load double, ptr addrspace(1) %at
  %less = fsub double %again, 1.0
  store double %less, ptr addrspace(1) %at
  %next = add i32 %j, %step
  %more = icmp ne i32 %next, 95
  br i1 %more, label %trip, label %exit
exit:
  ret void
}
