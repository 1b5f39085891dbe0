; The few parts of the library that OpenCL C cannot express.
target triple = "spir64"

; Local memory for collectives/work_group.cl. A device gives it room only in kernels that reach it. The worst case
; is the largest group, in sub-groups of one work-item.
@__runnel_group_slots = addrspace(3) global [8194 x i64] undef, align 8

define spir_func ptr addrspace(3) @__runnel_group_scratch() {
  ret ptr addrspace(3) @__runnel_group_slots
}

; For memory that nothing changes while a kernel runs, so that stores do not make the kernel load it again.
define spir_func i64 @__runnel_load_invariant(ptr addrspace(1) %address) {
  %value = load i64, ptr addrspace(1) %address, align 8, !invariant.load !{}
  ret i64 %value
}
