#pragma once

#include "protocol/fallback.h"
#include "protocol/gpu_abi.h"
#include "protocol/unit.h"

#include <optional>

/// What a GPU device asks of the compiler, and what it gets.
namespace runnel::gpu {

/// A departure from the compiler's choice, for a trial to judge. One that wins is kept while those after it are tried.
enum class Strategy : uint8_t {
  ThinWarps, ///< For free groups: blocks of less than a warp, whose few work-items seldom wait for each other.
  ThinnerWarps,
  PrivateStacks, ///< No array moves to local memory.
  PlainRows,     ///< No row moves in vectors.
  MoreItems,     ///< A thread runs twice as many.
  LessUnrolling,
  MoreUnrolling,    ///< Of the loops that read memory, as for few threads.
  UnrolledBranches, ///< Small loops with branches are unrolled.
  OtherRegisters,   ///< The assembler leaves room for several blocks, or not.
  LargeBlocks,      ///< For free groups, whatever size the program names.
};
constexpr unsigned bit_of(Strategy strategy) { return 1U << static_cast<unsigned>(strategy); }

/// What holds for every launch that a piece of code will serve. The default promises nothing.
struct Facts {
  /// Of every group. Zeros where unknown.
  std::array<uint64_t, 3> local_size{};
  /// Zeros where unknown, as they are unless the grid is simple.
  std::array<uint64_t, 3> global_size{};
  uint64_t largest_group = max_group_size;
  /// No dimension from this one up is used.
  unsigned dimensions = 3;
  /// The launch is one grid with no offset, its ids are below 2^31 and, unless they are free, its groups are equal.
  bool simple_grid = false;
  /// The kernel cannot tell its groups, so the grid may have any shape that covers the range.
  bool free_groups = false;
  /// Along the last dimension, a thread may run several work-items. Needs the two above, and blocks of whole warps.
  bool may_interleave = false;
  /// Every buffer starts at a multiple of 16.
  bool aligned = false;
  /// No promise, but a demand: the code is to test its accesses (targets/gpu/guards.h).
  bool guarded = false;
  /// Empty, or one per argument: the bytes of a Value of up to 8 bytes, a Sampler's bits or an Image's format.
  std::vector<std::optional<uint64_t>> constants;
  /// Empty, or one per argument: whether a Buffer overlaps nothing else that the kernel can reach.
  std::vector<bool> distinct;
  compiler::Fallback fallback = compiler::Fallback::None;
  /// The program's groups have one work-item each, and the code is to make them free (targets/gpu/lone_items.h).
  bool lone_items = false;
  /// The threads are too few to fill the time that they wait for memory (targets/gpu/reading_loops.h).
  bool few_threads = false;
  /// They are even so few that each has a warp to itself.
  bool lone_threads = false;
  /// No object that the kernel can reach exceeds 2 GiB.
  bool small = false;
  /// The bytes of local memory that the card gives a block at most.
  uint64_t local_room = 0;
  /// A bit for each Strategy that is tried.
  unsigned attempt = 0;

  bool tries(Strategy strategy) const { return attempt & bit_of(strategy); }
  bool operator==(const Facts &) const = default;
};

/// Variables with their initial values, for the runtime to place in global memory.
struct Data {
  /// Eight bytes to which an address must be added: that of the program's variables, or else of this very Data.
  struct Relocation {
    uint64_t offset;
    bool to_variables;
  };

  uint64_t size = 0;
  uint64_t alignment = 1;
  std::string bytes; ///< The rest is zeros.
  std::vector<Relocation> relocations;
};

struct KernelCode {
  std::string assembly;
  std::string symbol;
  Data constants;
  /// The start of dynamic local memory, which holds the kernel's own variables if they are too large to be static.
  uint64_t dynamic_local_bytes = 0;
  /// Of dynamic local memory, for each thread of whole warps. It then has no other use (targets/gpu/shared_stacks.h).
  uint64_t stack_bytes = 0;
  /// Of the arrays in those, without their padding.
  uint64_t stacked_array_bytes = 0;
  /// With more than one, the grid covers that many times fewer work-items along the last dimension.
  uint64_t items_per_thread = 1;
  /// Its lone work-items have kept their local memory, so each needs a block of its own.
  bool needs_own_blocks = false;
  bool has_loops = false;
  /// Unless 0, the size that the blocks of free groups are to have.
  uint64_t block_threads = 0;
  /// Unless 0, blocks of less than a warp are to fill the card about so many times over, if the range is that small.
  uint64_t thin_waves = 0;
  /// A bit for each Strategy that might be faster.
  unsigned rivals = 0;
  /// What its functions declare. A thread that needs more has spilled registers.
  uint64_t private_bytes = 0;
};

} // namespace runnel::gpu
