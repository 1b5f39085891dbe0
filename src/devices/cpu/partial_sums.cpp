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

void add_atomically(const SharedSum &sum, const std::byte *copy, size_t first, size_t end) {
  with_identity(sum.kind, [&]<class Number, class Bits>(Number, Bits none) {
    auto *totals = reinterpret_cast<Number *>(sum.bytes.data());
    for (size_t index = first; index < end; ++index)
      if (const Number part = reinterpret_cast<const Number *>(copy)[index]; std::bit_cast<Bits>(part) != none)
        std::atomic_ref(totals[index]).fetch_add(part, std::memory_order_relaxed);
  });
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
    with_identity(sum.kind, [&]<class Number>(Number none, auto) {
      std::fill_n(reinterpret_cast<Number *>(start), sum.bytes.size() / sizeof none, none);
    });
    std::memcpy(&arguments_[sum.slot], static_cast<const void *>(&start), sizeof start);
    owned_ |= sum.bit;
  }
}

PartialSums::~PartialSums() {
  for (const Copy &copy : copies_) give_back_pages(copy.pages);
}

void PartialSums::add_to_buffers() const {
  for (const auto &[sum, pages] : copies_) {
    // Threads end together, and would fight for each line if they all began at the same one.
    static constinit std::atomic<uint32_t> turn{0};
    const size_t count = sum.bytes.size() / sum.kind.bytes, start = count * (turn += 0x9e3779b9) >> 32;
    add_atomically(sum, pages.data() + margin, start, count);
    add_atomically(sum, pages.data() + margin, 0, start);
  }
}

void PartialSums::add_slice(const std::list<PartialSums> &all, uint64_t slice, uint64_t slices) {
  std::vector<const Copy *> totals;
  const auto bounds = [&](const SharedSum &sum) {
    const size_t count = sum.bytes.size() / sum.kind.bytes;
    return std::pair(count * slice / slices, count * (slice + 1) / slices);
  };
  for (const PartialSums &thread : all)
    for (const Copy &copy : thread.copies_) {
      const auto total = std::ranges::find(totals, copy.sum.bit, [](const Copy *first) { return first->sum.bit; });
      if (total == totals.end()) {
        totals.push_back(&copy);
        continue;
      }
      with_identity(copy.sum.kind, [&]<class Number>(Number, auto) {
        auto *sums = reinterpret_cast<Number *>((*total)->pages.data() + margin);
        const auto *parts = reinterpret_cast<const Number *>(copy.pages.data() + margin);
        const auto [first, end] = bounds(copy.sum);
        std::transform(parts + first, parts + end, sums + first, sums + first, std::plus());
      });
    }
  for (const Copy *total : totals) {
    const auto [first, end] = bounds(total->sum);
    add_atomically(total->sum, total->pages.data() + margin, first, end);
  }
}

} // namespace runnel::cpu
