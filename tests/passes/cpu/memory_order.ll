; STAGE: cpu-memory-order arm=1
; CHECK: cmpxchg {{.*}} acq_rel acquire
; CHECK-NEXT: atomicrmw xchg {{.*}} acq_rel
; CHECK-NEXT: atomicrmw add {{.*}} seq_cst
; CHECK-NEXT: load atomic {{.*}} acquire
; CHECK-NEXT: store atomic {{.*}} release
; CHECK-NEXT: load volatile
; CHECK-NEXT: fence acquire
; CHECK-NEXT: fence release
; CHECK-NEXT: store volatile i32 0, ptr addrspace(1)
; CHECK-NEXT: store volatile i32 0, ptr addrspace(3)
; CHECK-NEXT: ret void
define void @flags(ptr addrspace(1) %flag, ptr addrspace(3) %tile) {
  cmpxchg ptr addrspace(1) %flag, i32 0, i32 1 monotonic monotonic
  atomicrmw xchg ptr addrspace(1) %flag, i32 0 release
  atomicrmw add ptr addrspace(1) %flag, i32 1 seq_cst
  load atomic i32, ptr addrspace(1) %flag monotonic, align 4
  store atomic i32 0, ptr addrspace(1) %flag monotonic, align 4
  load volatile i32, ptr addrspace(1) %flag
  store volatile i32 0, ptr addrspace(1) %flag
  store volatile i32 0, ptr addrspace(3) %tile
  ret void
}
