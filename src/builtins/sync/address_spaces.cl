// Which named address space a generic pointer is in. Clang lowers to_global and its kin to the names here.
#include "overloads.h"
#include "primitives.h"

local void *__to_local(generic void *pointer) { return __runnel_is_local(pointer) ? (local void *)pointer : 0; }
__private void *__to_private(generic void *pointer) {
  return __runnel_is_private(pointer) ? (private void *)pointer : 0;
}

global void *__to_global(generic void *pointer) {
  return __runnel_is_local(pointer) || __runnel_is_private(pointer) ? 0 : (global void *)pointer;
}

BUILTIN cl_mem_fence_flags get_fence(generic const void *pointer) {
  return __runnel_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

BUILTIN cl_mem_fence_flags get_fence(generic void *pointer) { return get_fence((generic const void *)pointer); }
