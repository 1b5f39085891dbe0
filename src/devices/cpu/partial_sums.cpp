#include "devices/cpu/partial_sums.h"

#include "runtime/pages.h"
#include "support/settings.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

namespace runnel::cpu {
namespace {

/// Kernels written for GPUs often run a little past a buffer's ends.
constexpr size_t margin = 64 << 10;

/// Calls `action` with the number that changes no sum, which is of the accumulator's type, and with its bits.
void with_identity(const Accumulator &kind, const auto &action) {
  if (kind.bytes == 4)
    kind.is_real ? action(-0.0F, std::bit_cast<uint32_t>(-0.0F)) : action(uint32_t{0}, uint32_t{0});
  else
    kind.is_real ? action(-0.0, std::bit_cast<uint64_t>(-0.0)) : action(uint64_t{0}, uint64_t{0});
}

} // namespace

std::vector<SharedSum> sums_worth_copying(const Launch &launch, const CodeNeeds &needs,
                                          std::optional<uint64_t> nanoseconds, unsigned threads) {
  // A byte takes about a tenth of a nanosecond to clear and to scan. Adding it up takes no more atomics than it saved.
  constexpr uint64_t setting_up = 20'000, least_per_item = 4, most_bytes = 1 << 30;
  uint64_t affordable =
      std::min(nanoseconds.value_or(least_per_item * volume(launch.range.global)), most_bytes) / threads;
  static const bool is_tested = settings::layout_seed.number().value_or(0) % 2;
  if (is_tested) affordable = most_bytes;
  std::vector<SharedSum> sums;
  for (uint64_t bit = 1; const Accumulator &kind : needs.accumulators) {
    const auto bound = std::ranges::find(launch.memories, kind.argument, &Launch::BoundMemory::argument);
    // A sub-buffer may be indexed into its parent.
    if (bound != launch.memories.end() && !bound->memory->parent() &&
        bound->memory->size() + setting_up <= affordable &&
        reinterpret_cast<uintptr_t>(bound->address) % kind.bytes == 0) {
      sums.push_back({kind, bit, bound->slot, {bound->address, bound->memory->size()}});
      affordable -= bound->memory->size();
    }
    bit *= 2;
  }
  return sums;
}

PartialSums::PartialSums(std::span<const SharedSum> sums, std::span<const std::byte> arguments)
    : arguments_(arguments.begin(), arguments.end()) {
  copies_.reserve(sums.size());
  for (const SharedSum &sum : sums) {
    const std::span<std::byte> pages = take_pages((sum.bytes.size() / margin + 3) * margin, Contents::Any);
    if (pages.empty()) continue;
    copies_.push_back({sum, pages});
    std::byte *start = pages.data() + margin;
    with_identity(sum.kind, [&]<class Bits>(auto, Bits none) {
      std::fill_n(reinterpret_cast<Bits *>(start), sum.bytes.size() / sizeof none, none);
    });
    std::memcpy(&arguments_[sum.slot], static_cast<const void *>(&start), sizeof start);
    owned_ |= sum.bit;
  }
}

PartialSums::~PartialSums() {
  for (const Copy &copy : copies_) give_back_pages(copy.pages);
}

void PartialSums::add_to_buffers() const {
  for (const auto &[sum, pages] : copies_)
    with_identity(sum.kind, [&]<class Number, class Bits>(Number, Bits none) {
      const auto *parts = reinterpret_cast<const Bits *>(pages.data() + margin);
      auto *totals = reinterpret_cast<Number *>(sum.bytes.data());
      const auto add = [&](size_t first, size_t end) {
        for (size_t index = first; index < end; ++index)
          if (parts[index] != none)
            std::atomic_ref(totals[index]).fetch_add(std::bit_cast<Number>(parts[index]), std::memory_order_relaxed);
      };
      // Threads end together, and would fight for each line if they all began at the same one.
      static constinit std::atomic<uint32_t> turn{0};
      const size_t count = sum.bytes.size() / sizeof none, start = count * (turn += 0x9e3779b9) >> 32;
      add(start, count);
      add(0, start);
    });
}

} // namespace runnel::cpu
