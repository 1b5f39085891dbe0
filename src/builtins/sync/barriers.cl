// Barriers and fences.
#include "overloads.h"
#include "primitives.h"

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (flags) __atomic_thread_fence(order);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(memory_order_acq_rel); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(memory_order_acquire); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { __atomic_thread_fence(memory_order_release); }

// A barrier orders memory for its own group. A wider scope takes a fence on each side.
static void fence_beyond_group(memory_order order, memory_scope scope) {
  if (scope == memory_scope_device || scope == memory_scope_all_svm_devices) __atomic_thread_fence(order);
}

BUILTIN void barrier(cl_mem_fence_flags flags) { __runnel_barrier(flags); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __runnel_barrier(flags); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  fence_beyond_group(memory_order_release, scope);
  __runnel_barrier(flags);
  fence_beyond_group(memory_order_acquire, scope);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __runnel_sub_group_barrier(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  fence_beyond_group(memory_order_release, scope);
  __runnel_sub_group_barrier();
  fence_beyond_group(memory_order_acquire, scope);
}
