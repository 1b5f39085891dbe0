#pragma once

#include "protocol/cpu_code.h"
#include "runtime/command.h"

#include <list>
#include <mutex>

namespace runnel::cpu {

/// A buffer of a launch that the kernel only adds to.
struct SharedSum {
  Accumulator kind;
  uint64_t bit; ///< In LaunchRecord::owned_sums.
  uint32_t slot;
  std::span<std::byte> bytes;
};

/// Those that are worth a copy for each thread. `nanoseconds` is the launch's expected time on one thread.
std::vector<SharedSum> sums_worth_copying(const Launch &launch, const CodeNeeds &needs,
                                          std::optional<uint64_t> nanoseconds, unsigned threads);

/// One thread's copies of them, which it adds to with no locks.
class PartialSums {
public:
  /// A buffer for whose copy there is no room stays shared.
  PartialSums(std::span<const SharedSum> sums, std::span<const std::byte> arguments);
  PartialSums(const PartialSums &) = delete;
  ~PartialSums();

  /// The argument block, with the copies in place of their buffers.
  const std::byte *arguments() const { return arguments_.data(); }
  uint64_t owned() const { return owned_; }
  /// Atomically, as other threads and other launches may be doing the same.
  void add_to_buffers() const;
  /// The same for one of `slices` of each buffer. It adds the copies up first, and so takes one atomic for them all.
  static void add_slice(const std::list<PartialSums> &all, uint64_t slice, uint64_t slices);

private:
  struct Copy {
    SharedSum sum;
    std::span<std::byte> pages;
  };

  std::vector<std::byte> arguments_;
  std::vector<Copy> copies_;
  uint64_t owned_ = 0;
};

/// The copies that threads have left, to be added up once all are done.
struct KeptSums {
  std::mutex mutex;
  std::list<PartialSums> copies;
};

} // namespace runnel::cpu
