#include "devices/check/screen/planes.h"

#include "runtime/pages.h"

#include <algorithm>

namespace runnel::check {
namespace {

constexpr size_t least_in_pages = 128 << 10;

/// In pieces whose sums fit the narrow type, which lets the compiler use the most lanes.
template <class Cell, class Sum> uint64_t sum_of_states(const Scratch &ledger) {
  constexpr size_t piece = std::numeric_limits<Sum>::max() / cell::state_mask / 64 * 64;
  const auto *cells = reinterpret_cast<const Cell *>(ledger.data());
  uint64_t total = 0;
  for (size_t left = ledger.size() / sizeof(Cell), count = 0; left > 0; left -= count, cells += count) {
    count = std::min(left, piece);
    Sum sum = 0;
    for (size_t index = 0; index < count; ++index) sum += cells[index] & cell::state_mask;
    total += sum;
  }
  return total;
}

size_t find_cell(const std::byte *cells, int value, size_t from, size_t end) {
  const void *found = std::memchr(cells + from, value, end - from);
  return found ? static_cast<const std::byte *>(found) - cells : end;
}

} // namespace

Scratch::Scratch(size_t size, Contents contents) : size_(size) {
  if (size == 0) return;
  const std::span<std::byte> taken =
      size < least_in_pages ? std::span(take_block(size, contents), size) : take_pages(size, contents);
  if (!taken.data()) throw std::bad_alloc();
  memory_ = {taken.data(), GiveBack{taken.size()}};
}

void Scratch::GiveBack::operator()(std::byte *memory) const {
  size < least_in_pages ? give_back_block({memory, size}) : give_back_pages({memory, size});
}

Planes::Planes(const LiveObject &object, const Wanted &wanted) : object_(object), wanted_(wanted) {
  const size_t cells = object.size / wanted.granule;
  at(Plane::Ledger) = {cells * wanted.ledger_cell, Contents::Zeros};
  if (wanted.has_stamps) at(Plane::Stamps) = {cells * cell::bytes, Contents::Zeros};
  if (wanted.has_unset) at(Plane::Unset) = {cells, Contents::Zeros};
  if (wanted.has_unset && object.tracks_writes) mark_unset();
  if (!wanted.is_written || object.size == 0) return;
  old_contents_ = {object.size, Contents::Any};
  std::memcpy(old_contents_.data(), reinterpret_cast<const void *>(object.record.base), object.size);
}

void Planes::mark_unset() {
  const Block &block = *object_.block;
  const size_t granule = wanted_.granule, start = object_.record.base - block.begin;
  const size_t end = start + at(Plane::Unset).size() * granule;
  size_t next = block.find(false, start, end);
  first_unset_ = end_of_unset_ = (next - start) / granule;
  for (; next < end; next = block.find(false, start + end_of_unset_ * granule, end)) {
    const size_t first = (next - start) / granule;
    end_of_unset_ = (block.find(true, next, end) - start + granule - 1) / granule;
    std::memset(at(Plane::Unset).data() + first, 1, end_of_unset_ - first);
  }
}

uint64_t Planes::sum() const {
  const Scratch &ledger = (*this)[Plane::Ledger];
  return wanted_.ledger_cell == cell::bytes ? sum_of_states<uint32_t, uint32_t>(ledger)
         : wanted_.ledger_cell > 1          ? sum_of_states<uint16_t, uint16_t>(ledger)
                                            : sum_of_states<uint8_t, uint16_t>(ledger);
}

void Planes::commit() const {
  const std::byte *unset = (*this)[Plane::Unset].data();
  for (size_t next = first_unset_; wanted_.is_written && next < end_of_unset_;) {
    const size_t first = find_cell(unset, 0, next, end_of_unset_);
    next = find_cell(unset, 1, first, end_of_unset_);
    object_.block->mark_written(object_.record.base - object_.block->begin + first * wanted_.granule,
                                (next - first) * wanted_.granule);
  }
}

/// Only what has changed: the rest may be memory of the host's that cannot be written.
void Planes::roll_back() const {
  constexpr size_t piece = 256;
  auto *contents = reinterpret_cast<std::byte *>(object_.record.base);
  for (size_t start = 0; start < old_contents_.size(); start += piece)
    if (const size_t count = std::min(piece, old_contents_.size() - start);
        std::memcmp(contents + start, old_contents_.data() + start, count) != 0)
      std::memcpy(contents + start, old_contents_.data() + start, count);
}

} // namespace runnel::check
