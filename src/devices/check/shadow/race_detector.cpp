#include "devices/check/shadow/race_detector.h"

#include "runtime/threads.h"

#include <cstring>

namespace runnel::check {
namespace {

constexpr size_t word = 4, page_bytes = 1024, directory_pages = 512, packed_trace = 7;

/// Keeps the pages of words that short launches have used, which would otherwise spend most of their time on faults.
class PagePool {
public:
  void *take(size_t size) {
    std::unique_lock lock(mutex_);
    if (kept_.empty()) return std::calloc(size, 1);
    void *page = kept_.back();
    kept_.pop_back();
    lock.unlock();
    return std::memset(page, 0, size);
  }

  void give_back(void *page) {
    const std::lock_guard lock(mutex_);
    kept_.size() < kept_.capacity() ? kept_.push_back(page) : std::free(page);
  }

  PagePool() { kept_.reserve(4096); }

private:
  std::mutex mutex_;
  std::vector<void *> kept_;
};

void *or_throw(void *memory) { return memory ? memory : throw std::bad_alloc(); }

} // namespace

struct RaceDetector::Cell {
  Trace write;
  std::array<Trace, 2> others;

  static Cell unpack(const std::byte *bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, bytes, packed_trace);
    return Trace(bits).is_plain_write() ? Cell{Trace(bits)} : Cell{{}, {Trace(bits)}};
  }
  void pack(std::byte *bytes) const {
    const uint64_t bits = (write ? write : others[1].writes() ? others[1] : others[0]).bits();
    std::memcpy(bytes, &bits, packed_trace);
  }
};

struct RaceDetector::Page {
  enum class Form : uint8_t { Words, Bytes, Packed };

  void *memory = nullptr;
  Form form = Form::Words;

  Cell *cells() const { return static_cast<Cell *>(memory); }
  std::byte *packed(size_t offset) const { return static_cast<std::byte *>(memory) + offset * packed_trace; }
  Cell cell_of_byte(size_t offset) const {
    return form == Form::Packed ? Cell::unpack(packed(offset)) : cells()[form == Form::Words ? offset / word : offset];
  }
  void release() const {
    if (memory) form == Form::Words ? per_process<PagePool>().give_back(memory) : std::free(memory);
  }
};

struct RaceDetector::Directory {
  std::array<Page, directory_pages> pages;

  ~Directory() {
    for (const Page &page : pages) page.release();
  }
};

RaceDetector::RaceDetector(const Timeline &timeline, const KernelMap &map, bool same_value_races, Report report)
    : timeline_(timeline), map_(map), same_value_races_(same_value_races), report_(std::move(report)) {}

RaceDetector::~RaceDetector() = default;

[[gnu::always_inline]] inline RaceDetector::Page &RaceDetector::page_at(Cursor &cursor, ByteKey key) {
  Page *page = key / (page_bytes * directory_pages) == cursor.number
                   ? &cursor.directory->pages[key / page_bytes % directory_pages]
                   : nullptr;
  return page && page->memory ? *page : find_page(cursor, key);
}

RaceDetector::Page &RaceDetector::find_page(Cursor &cursor, ByteKey key) {
  if (const ByteKey number = key / (page_bytes * directory_pages); number != cursor.number) [[unlikely]] {
    std::unique_ptr<Directory> &directory = directories_[number];
    if (!directory) directory = std::make_unique<Directory>();
    cursor = {number, directory.get()};
  }
  Page &page = cursor.directory->pages[key / page_bytes % directory_pages];
  if (!page.memory) [[unlikely]]
    page.memory = or_throw(per_process<PagePool>().take(page_bytes / word * sizeof(Cell)));
  return page;
}

void RaceDetector::split(Page &page, bool is_local) {
  constexpr size_t most_byte_pages = (4 << 20) / (page_bytes * sizeof(Cell));
  const bool packs = !is_local && ++byte_pages_ > most_byte_pages;
  const Page bytes{or_throw(std::malloc(page_bytes * (packs ? packed_trace : sizeof(Cell)))),
                   packs ? Page::Form::Packed : Page::Form::Bytes};
  for (size_t offset = 0; offset < page_bytes; ++offset)
    if (packs)
      page.cell_of_byte(offset).pack(bytes.packed(offset));
    else
      bytes.cells()[offset] = page.cell_of_byte(offset);
  std::exchange(page, bytes).release();
}

/// For a read or an atomic, after another such.
inline bool RaceDetector::conflict(Trace earlier, Trace later) const {
  if (!earlier.writes() && !later.writes()) return false;
  if (!earlier.is_atomic() || !later.is_atomic()) return true;
  const auto is_group_wide = [&](Trace trace) { return map_.sites[map_.site_of_slot[trace.slot()]].is_group_wide; };
  return map_.has_group_wide_atomics && !timeline_.is_of_this_group(earlier.stamp()) &&
         (is_group_wide(earlier) || is_group_wide(later));
}

/// Keeps the two traces with which most later accesses would conflict. One of an earlier group stays for good, as
/// nothing that comes can be ordered with it by a barrier.
[[gnu::always_inline]] inline void RaceDetector::remember(Cell &cell, const Access &access) const {
  const Trace trace = access.trace;
  for (Trace &other : cell.others)
    if (other.is_overwritten()) other = {};
  for (Trace &other : cell.others) {
    const bool is_in_reach = timeline_.is_of_this_group(other.stamp());
    if (!other || (access.is_local && !is_in_reach) ||
        (other.kind() == trace.kind() && is_in_reach &&
         timeline_.is_ordered(other.stamp(), access.item, access.is_local))) {
      other = trace;
      return;
    }
  }
  auto &[first, second] = cell.others;
  if (first.kind() == trace.kind() || second.kind() == trace.kind()) return;
  if (first.kind() == second.kind() || (second.is_atomic() && !second.writes()))
    second = trace;
  else if (first.is_atomic() && !first.writes())
    first = trace;
}

template <size_t width>
[[gnu::always_inline]] inline void RaceDetector::update(Cell &cell, const Access &access, size_t done) {
  const auto races = [&](Trace earlier) {
    return earlier && !timeline_.is_ordered(earlier.stamp(), access.item, access.is_local);
  };
  const bool is_plain_write = access.trace.is_plain_write();
  for (const Trace other : cell.others)
    if (other && !other.is_overwritten() && (is_plain_write || conflict(other, access.trace)) && races(other))
        [[unlikely]]
      report_(access, access.key + done, other);
  if (!is_plain_write) {
    if (races(cell.write)) [[unlikely]]
      report_(access, access.key + done, cell.write);
    return remember(cell, access);
  }
  const bool changes = !access.value || std::memcmp(access.memory + done, access.value + done, width) != 0;
  // Work-items in lock step all come here before any of them stores, and each must see the value of the one before.
  if (access.value) std::memmove(access.memory + done, access.value + done, width);
  if (races(cell.write)) [[unlikely]] {
    if (!changes && !same_value_races_) {
      for (const Trace other : cell.others)
        if (other.is_overwritten() && races(other)) report_(access, access.key + done, other);
      return;
    }
    report_(access, access.key + done, cell.write);
  }
  // The reads stay, for the sake of other commands that write the same value.
  cell.write = access.trace.with_change(changes || cell.write.changed());
  if (cell.write.changed() || access.is_local)
    for (Trace &other : cell.others) other = other.with_change(static_cast<bool>(other));
}

void RaceDetector::check_bytes(Page &page, const Access &access, size_t done, size_t count) {
  if (page.form == Page::Form::Words) split(page, access.is_local);
  for (size_t offset = (access.key + done) % page_bytes; count > 0; --count, ++offset, ++done) {
    Cell unpacked = page.form == Page::Form::Packed ? Cell::unpack(page.packed(offset)) : Cell{};
    update<1>(page.form == Page::Form::Packed ? unpacked : page.cells()[offset], access, done);
    if (page.form == Page::Form::Packed) unpacked.pack(page.packed(offset));
  }
}

void RaceDetector::check(Cursor &cursor, const Access &access) {
  if (access.size == word && access.key % word == 0)
    if (const Page &page = page_at(cursor, access.key); page.form == Page::Form::Words)
      return update<word>(page.cells()[access.key % page_bytes / word], access, 0);
  check_any(cursor, access);
}

[[gnu::noinline]] void RaceDetector::check_any(Cursor &cursor, const Access &access) {
  for (size_t done = 0; done < access.size;) {
    Page &page = page_at(cursor, access.key + done);
    const size_t offset = (access.key + done) % page_bytes, end = std::min(access.size, done + page_bytes - offset);
    if (page.form != Page::Form::Words || (access.key | access.size) % word != 0) {
      check_bytes(page, access, done, end - done);
      done = end;
    }
    for (Cell *cell = page.cells() + offset / word; done < end; done += word) update<word>(*cell++, access, done);
  }
}

Footprint RaceDetector::footprint(ByteKey end) const {
  Footprint used;
  const auto add = [&](const Cell &cell, ByteKey key, size_t size) {
    if (cell.write) used.add(Footprint::Written, key, size, cell.write.slot());
    if (cell.write.changed()) used.add(Footprint::Changed, key, size, cell.write.slot());
    if (cell.others[0].is_overwritten()) return;
    const auto read = std::ranges::find_if(cell.others, [](Trace trace) { return trace && !trace.is_atomic(); });
    const auto update = std::ranges::find_if(cell.others, &Trace::writes);
    if (read != cell.others.end()) used.add(Footprint::Read, key, size, read->slot());
    if (update != cell.others.end()) used.add(Footprint::Updated, key, size, update->slot());
  };
  for (const auto &[number, directory] : directories_) {
    ByteKey key = number * directory_pages * page_bytes;
    if (key >= end) break;
    for (const Page &page : directory->pages) {
      const size_t step = page.form == Page::Form::Words ? word : 1;
      for (size_t offset = 0; page.memory && offset < page_bytes; offset += step)
        add(page.cell_of_byte(offset), key + offset, step);
      key += page_bytes;
    }
  }
  return used;
}

} // namespace runnel::check
