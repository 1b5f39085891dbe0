; STAGE: chosen-loads
; CHECK-LABEL: define {{.*}}@upwind(
; CHECK: sext i32 %before to i64
; CHECK: [[ONE:%.*]] = load float
; CHECK: sext i32 %after to i64
; CHECK: [[OTHER:%.*]] = load float
; CHECK: phi float [ [[ONE]], {{.*}} ], [ [[OTHER]], {{.*}} ]
define void @upwind(i32 %x, i32 %n, ptr addrspace(1) %u, ptr addrspace(1) %wind) {
  %own = getelementptr float, ptr addrspace(1) %wind, i32 %x
  %speed = load float, ptr addrspace(1) %own
  %rises = fcmp ogt float %speed, 0.0
  %before = sub i32 %x, %n
  %after = add i32 %x, %n
  %index = select i1 %rises, i32 %before, i32 %after
  %wide = sext i32 %index to i64
  %at = getelementptr float, ptr addrspace(1) %u, i64 %wide
  %value = load float, ptr addrspace(1) %at
  store float %value, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: define {{.*}}@edge(
; CHECK-NOT: phi
; CHECK: ret void
define void @edge(i32 %x, i32 %n, ptr addrspace(1) %u, ptr addrspace(1) %out) {
  %is_inside = icmp slt i32 %x, %n
  %index = select i1 %is_inside, i32 %x, i32 0
  %at = getelementptr float, ptr addrspace(1) %u, i32 %index
  %value = load float, ptr addrspace(1) %at
  %own = getelementptr float, ptr addrspace(1) %out, i32 %x
  store float %value, ptr addrspace(1) %own
  ret void
}
