#include "api/memory_rules.h"

#include "support/error.h"

#include <bit>

namespace runnel::api {
namespace {

constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags placement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

void require_consistent(cl_mem_flags flags, cl_mem_flags allowed) {
  require(!(flags & ~allowed), CL_INVALID_VALUE, "memory flags {:#x} are not valid here", flags & ~allowed);
  require(std::popcount(flags & kernel_access) <= 1, CL_INVALID_VALUE, "the flags give kernels two kinds of access");
  require(std::popcount(flags & host_access) <= 1, CL_INVALID_VALUE, "the flags give the host two kinds of access");
}

/// Where row `index` of a box starts, counting through its slices.
uintptr_t row_start(const Place &place, const Size3 &region, size_t index) {
  return reinterpret_cast<uintptr_t>(place.address) + index / region[1] * place.slice_pitch +
         index % region[1] * place.row_pitch;
}

bool overlaps(const Copy &copy) {
  const size_t width = copy.region[0], rows = copy.region[1] * copy.region[2];
  const auto from = [&](size_t row) { return row_start(copy.from, copy.region, row); };
  const auto to = [&](size_t row) { return row_start(copy.to, copy.region, row); };
  if (from(rows - 1) + width <= to(0) || to(rows - 1) + width <= from(0)) return false;
  // The rows of each box come in the order of their addresses, so the two lists can be merged.
  for (size_t read = 0, written = 0; read < rows && written < rows;) {
    if (from(read) + width <= to(written))
      ++read;
    else if (to(written) + width <= from(read))
      ++written;
    else
      return true;
  }
  return false;
}

} // namespace

cl_mem_flags checked_flags(cl_mem_flags flags, const void *host_ptr) {
  require_consistent(flags, kernel_access | host_access | placement);
  require(!(flags & CL_MEM_USE_HOST_PTR) || (flags & placement) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE,
          "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
  const bool needs_pointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  require(needs_pointer == (host_ptr != nullptr), CL_INVALID_HOST_PTR,
          "host_ptr goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and here it is {}",
          host_ptr ? "given without either" : "null");
  return flags ? flags : CL_MEM_READ_WRITE;
}

cl_mem_flags inherited_flags(cl_mem_flags flags, const Memory &parent) {
  require_consistent(flags, kernel_access | host_access);
  const cl_mem_flags parent_kernel = parent.flags() & kernel_access, parent_host = parent.flags() & host_access;
  if (!(flags & kernel_access)) flags |= parent_kernel;
  if (!(flags & host_access)) flags |= parent_host;
  require(!(parent_kernel & ~CL_MEM_READ_WRITE) || (flags & parent_kernel), CL_INVALID_VALUE,
          "the flags give kernels access that the parent object denies");
  require(!parent_host || (flags & (parent_host | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_VALUE,
          "the flags give the host access that the parent object denies");
  return flags | (parent.flags() & placement);
}

std::vector<cl_mem_properties> checked_properties(const cl_mem_properties *properties) {
  if (!properties) return {};
  require(*properties == 0, CL_INVALID_PROPERTY, "{:#x} is not a memory property that Runnel knows", *properties);
  return {0};
}

void require_host_readable(const Memory &memory) {
  require(!(memory.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the memory object's flags do not let the host read it");
}

void require_host_writable(const Memory &memory) {
  require(!(memory.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)), CL_INVALID_OPERATION,
          "the memory object's flags do not let the host write it");
}

void require_valid_map_flags(cl_map_flags flags) {
  require(flags == CL_MAP_WRITE_INVALIDATE_REGION || !(flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}),
          CL_INVALID_VALUE, "{:#x} is not a valid set of map flags", flags);
}

Pattern checked_pattern(const void *pattern, size_t pattern_size, size_t start, size_t size) {
  require(pattern, CL_INVALID_VALUE, "the pattern is null");
  require(std::has_single_bit(pattern_size) && pattern_size <= Pattern::max_size, CL_INVALID_VALUE,
          "the pattern's size is {}, which is not a power of two up to {}", pattern_size, Pattern::max_size);
  require(start % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "the start and the size of a fill must be multiples of the pattern's size ({})", pattern_size);
  return {pattern, pattern_size};
}

void require_no_overlap(const Copy &copy) {
  const bool same_object = !copy.from.memory || !copy.to.memory || &copy.from.memory->root() == &copy.to.memory->root();
  require(!same_object || volume(copy.region) == 0 || !overlaps(copy), CL_MEM_COPY_OVERLAP,
          "the source and the destination overlap");
}

Handover checked_migration(cl_mem_migration_flags flags) {
  constexpr cl_mem_migration_flags known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
  require(!(flags & ~known), CL_INVALID_VALUE, "{:#x} is not a valid set of migration flags", flags);
  return {{},
          flags & CL_MIGRATE_MEM_OBJECT_HOST ? Handover::To::Host : Handover::To::Device,
          !(flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)};
}

} // namespace runnel::api
