#pragma once

#include "runtime/command.h"

/// The checks that buffers and images share. Each throws the specification's error.
namespace runnel::api {

/// Checks the flags of a new memory object, alone and against host_ptr. Returns them with the default filled in.
cl_mem_flags checked_flags(cl_mem_flags flags, const void *host_ptr);
/// Checks the flags of an object that shares its parent's bytes. Returns them with what it inherits.
cl_mem_flags inherited_flags(cl_mem_flags flags, const Memory &parent);
/// Returns the list with its terminator, or nothing for null.
std::vector<cl_mem_properties> checked_properties(const cl_mem_properties *properties);

void require_host_readable(const Memory &memory);
void require_host_writable(const Memory &memory);
void require_valid_map_flags(cl_map_flags flags);

/// The pattern of a fill of `size` bytes from `start`, an offset or an address.
Pattern checked_pattern(const void *pattern, size_t pattern_size, size_t start, size_t size);
/// Throws CL_MEM_COPY_OVERLAP if the copy would write a byte that it also reads.
void require_no_overlap(const Copy &copy);
/// The command of a migration, still without its spans.
Handover checked_migration(cl_mem_migration_flags flags);

} // namespace runnel::api
