#pragma once

#include "protocol/fallback.h"
#include "protocol/unit.h"

#include <optional>

/// What the CPU device asks of the compiler, and what it gets.
namespace runnel::cpu {

inline constexpr uint64_t small_limit = uint64_t{1} << 29;

/// What holds for every launch that a piece of code will serve. The default promises nothing.
struct LaunchFacts {
  /// Of every group, the last one too. Zeros where unknown.
  std::array<uint64_t, 3> local_size{};
  std::array<uint64_t, 3> global_size{};
  /// Each group's size, the last one's too, is a multiple of this.
  std::array<uint64_t, 3> local_multiple{1, 1, 1};
  bool uniform_groups = false;
  bool no_global_offset = false;
  /// No global size with its offset, and no object that the kernel can reach, exceeds small_limit.
  bool small = false;
  /// Empty, or one per argument: the bytes of a Value of up to 8 bytes, a Sampler's bits, an Image's format, or
  /// the size of a Local or of a small Buffer.
  std::vector<std::optional<uint64_t>> constants;
  /// Empty, or one per argument: whether a Buffer or an Image overlaps no other argument.
  std::vector<bool> distinct;
  /// Whether the kernel has run long enough to repay a slower compile.
  bool hot = false;
  /// Zeros, or the size of the groups that the kernel sees where those that run are others, with no regard to them.
  std::array<uint64_t, 3> merged_size{};
  /// Only the compiler sets this, for a bundle of groups (targets/cpu/bundles.h).
  std::optional<unsigned> bundled_dimension;
  /// Likewise, the true size of a launch that the other facts show in rows (targets/cpu/flat_launches.h).
  uint64_t flat_size = 0;
  /// 0 for the cost model's choice, or bits of CodeNeeds::attempts.
  unsigned attempt = 0;
  compiler::Fallback fallback = compiler::Fallback::None;
  /// Unoptimised code for devices/cpu/debug/item_scheduler.h, which relies on no other fact.
  bool debuggable = false;
  /// Such code is for a debugger to step through, and not for the inquiry into a crash.
  bool for_debugger = false;

  bool operator==(const LaunchFacts &) const = default;
};

/// A buffer that the kernel only adds to, atomically and in no order.
struct Accumulator {
  uint64_t argument = 0;
  uint64_t bytes = 0; ///< Of an element.
  bool is_real = false;
};
inline constexpr size_t most_accumulators = 64;

/// How many of the program's groups, side by side, the code can run as one. A launch's last bundle has those that are
/// left.
struct Bundle {
  uint64_t dimension = 0, least = 1, most = 1;
};

struct CodeNeeds {
  /// In global memory. Unlockable ones heed LaunchRecord::is_alone, and the code waits for no other thread.
  enum class Atomics : uint8_t { None, Locked, Unlockable };

  uint64_t local_bytes = 0;   ///< The kernel's own local variables, at the start of the arena.
  uint64_t private_bytes = 0; ///< From LaunchRecord::private_offset, for one group.
  /// Added to private_bytes for each work-item of a group, whose size is rounded up to a multiple of 64.
  uint64_t private_bytes_per_item = 0;
  /// Groups whose size is a multiple of this fill the lanes.
  std::array<uint64_t, 3> vector_shape{1, 1, 1};
  uint64_t column_dimension = 0;    ///< The one that the lanes follow.
  uint64_t prefers_tall_groups = 0; ///< 1 if the work-items across that one loop over the same data.
  uint64_t takes_any_width = 0;     ///< 1 if free groups may be as narrow along x as suits the threads.
  uint64_t row_length = 0;          ///< Unless 0, groups are free, and each but the last must be a multiple of this.
  Bundle bundle;
  uint64_t groups_at_a_time = 1; ///< So many in a row fill the lanes.
  uint64_t attempts = 0;         ///< A bit for each departure that might be faster.
  uint64_t compile_nanoseconds = 0;
  uint64_t is_settled = 0;  ///< 1 if hot code is unlikely to be much faster.
  uint64_t fibre_lanes = 0; ///< The size of its sub-groups if they must run as devices/cpu/fibres.h does it.
  uint64_t stack_bytes = 0; ///< Of all its frames together. In debuggable code, for each work-item.
  std::vector<Accumulator> accumulators;
  bool has_other_atomics = false; ///< That take their locks even where each thread has copies of those.
  uint64_t blind_outputs = 0;     ///< See targets/cpu/blind_outputs.h.
  Atomics atomics = Atomics::Locked;
};

struct KernelCode {
  std::string object; ///< ELF, position-independent. Defines a GroupFunction under entry_symbol().
  CodeNeeds needs;
};

inline std::string entry_symbol(const compiler::KernelInfo &kernel) { return kernel.name + ".groups"; }

} // namespace runnel::cpu
