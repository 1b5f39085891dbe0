; STAGE: cpu-item cpu-memory-classes
; CHECK: store i32 1, {{.*}} !tbaa [[ALONE:![0-9]+]]
; CHECK: store i32 2, {{.*}} !tbaa [[SHARED:![0-9]+]]
; CHECK: store i32 3, {{.*}} !tbaa [[SHARED]]
; CHECK: store i32 4, {{.*}} !tbaa [[ANY:![0-9]+]]
; CHECK: atomicrmw add {{.*}} syncscope("singlethread")
; CHECK: atomicrmw xchg ptr addrspace(1) %b, i32 1 acq_rel, align 4{{$}}
; CHECK-DAG: [[GLOBAL:![0-9]+]] = !{!"global",
; CHECK-DAG: [[SHARED_TYPE:![0-9]+]] = !{!"shared", [[GLOBAL]],
; CHECK-DAG: [[ANY]] = !{[[GLOBAL]],
; CHECK-DAG: [[SHARED]] = !{[[SHARED_TYPE]],
; CHECK-DAG: = !{!"{{[0-9]+}}", [[GLOBAL]],
define void @kernel(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr addrspace(3) %tile) {
  store i32 1, ptr addrspace(1) %a
  store i32 2, ptr addrspace(1) %b
  store i32 3, ptr addrspace(1) %c
  %stored = load ptr addrspace(1), ptr addrspace(1) %c
  store i32 4, ptr addrspace(1) %stored
  atomicrmw add ptr addrspace(3) %tile, i32 1 monotonic
  atomicrmw xchg ptr addrspace(1) %b, i32 1 acq_rel
  ret void
}
