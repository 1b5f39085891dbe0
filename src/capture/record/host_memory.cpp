#include "capture/record/host_memory.h"

#include "capture/format/geometry.h"
#include "capture/record/waiting.h"

#include <sys/uio.h>
#include <unistd.h>

namespace runnel::capture::record {
namespace {

constexpr uint64_t page_size = 4096;

uint64_t row_size(const Memory &memory, const Region &region) {
  return region.extent[0] * (is_image(memory) ? pixel_size(memory.image) : 1);
}

HostRows with_pitches(HostRows rows, const Memory &memory, const Region &region) {
  if (!rows.row_pitch) rows.row_pitch = row_size(memory, region);
  if (!rows.slice_pitch) rows.slice_pitch = rows.row_pitch * region.extent[1];
  return rows;
}

/// From the first byte to the last. `rows` has its pitches.
uint64_t span_of(const HostRows &rows, const Memory &memory, const Region &region) {
  return (region.extent[2] - 1) * rows.slice_pitch + (region.extent[1] - 1) * rows.row_pitch + row_size(memory, region);
}

void forget_past_arrivals() {
  std::erase_if(Recorder::get().arrivals, [](const Recorder::Arrival &arrival) {
    if (is_unfinished(arrival.event)) return false;
    next.clReleaseEvent(arrival.event);
    return true;
  });
}

void look_for_arrivals(const void *start, uint64_t size) {
  forget_past_arrivals();
  const auto begin = reinterpret_cast<uintptr_t>(start);
  for (const Recorder::Arrival &arrival : Recorder::get().arrivals)
    if (begin < arrival.end && arrival.begin < begin + size)
      return Recorder::get().note_gap("bytes that a write takes from a read which had not run when it was recorded");
}

struct Pages {
  uint64_t first, end;
};

Pages pages_of(const Use &use) {
  const MemoryState &root = use.memory->root();
  if (is_image(root.described) || is_image(use.memory->described)) return {0, root.watch->hashes.size()};
  const Region region = is_linear(use.region) ? use.region : whole(use.memory->described);
  const uint64_t start = std::min(use.memory->offset_in_root() + region.origin[0], root.watch->span);
  return {start / page_size,
          (start + std::min(region.extent[0], root.watch->span - start) + page_size - 1) / page_size};
}

/// Is true if the page has changed.
bool hash_again(Watch &watch, uint64_t page) {
  const uint64_t start = page * page_size;
  const uint64_t hash =
      hash64({static_cast<const char *>(watch.rows.start) + start, std::min(page_size, watch.span - start)});
  return std::exchange(watch.hashes[page], hash) != hash;
}

void record_change(const MemoryState &memory, const Region &region, HostRows rows, const Order &command) {
  Recorder::get().write(
      Write{{command.queue, command.waits}, region, store_rows(memory, region, rows), Write::Cause::HostPointer});
}

/// While a command that was not waited for runs, its writes cannot be told from the host's. Later they pass for such.
bool settle(Watch &watch) {
  if (!watch.unsettled) return true;
  if (is_unfinished(watch.unsettled)) return false;
  next.clReleaseEvent(std::exchange(watch.unsettled, nullptr));
  return true;
}

/// What a pending write takes from the host.
struct Source {
  HostRows rows;
  Triple extent; ///< In bytes, rows and slices.
  uint64_t span;
  std::shared_ptr<_cl_event> event;
  std::optional<uint64_t> hash;
};

/// Never destroyed, as the driver may be gone by then.
std::vector<Source> &sources() {
  static auto *const all = new std::vector<Source>;
  return *all;
}

/// The system copies the bytes, so that a source which the program has freed too early gives nothing, and no crash.
std::optional<uint64_t> hash_of(const Source &source) {
  auto [row, height, depth] = source.extent;
  if (source.span == row * height * depth) std::tie(row, height, depth) = std::tuple(source.span, 1, 1);
  std::string piece(std::min(row, 64 * page_size), '\0');
  const pid_t self = getpid();
  uint64_t hash = 0;
  for (uint64_t line = 0; line < height * depth; ++line) {
    char *const start = static_cast<char *>(const_cast<void *>(source.rows.start)) +
                        line / height * source.rows.slice_pitch + line % height * source.rows.row_pitch;
    for (uint64_t at = 0; at < row; at += piece.size()) {
      const size_t size = std::min(piece.size(), row - at);
      const iovec to{piece.data(), size}, from{start + at, size};
      if (process_vm_readv(self, &to, 1, &from, 1, 0) != static_cast<ssize_t>(size)) return std::nullopt;
      hash = hash64({piece.data(), size}, hash);
    }
  }
  return hash;
}

void check_sources(auto is_due) {
  std::erase_if(sources(), [&](const Source &source) {
    if (!is_due(source)) return false;
    if (hash_of(source) != source.hash)
      Recorder::get().note_gap("the bytes of a write whose source the host changed before it had waited for the write");
    return true;
  });
}

} // namespace

bool holds_pointers(std::string_view bytes) {
  const Recorder &recorder = Recorder::get();
  for (size_t at = 0; !recorder.svm.empty() && at + sizeof(void *) <= bytes.size(); at += sizeof(void *)) {
    const void *pointer = nullptr;
    std::memcpy(static_cast<void *>(&pointer), &bytes[at], sizeof(void *));
    if (recorder.svm_at(pointer)) return true;
  }
  return false;
}

Data store_rows(const MemoryState &memory, const Region &region, HostRows rows) {
  rows = with_pitches(rows, memory.described, region);
  look_for_arrivals(rows.start, span_of(rows, memory.described, region));
  const auto *const start = static_cast<const char *>(rows.start);
  const uint64_t row = row_size(memory.described, region), height = region.extent[1], depth = region.extent[2];
  std::string packed;
  std::string_view bytes(start, row * height * depth);
  if ((height > 1 && rows.row_pitch != row) || (depth > 1 && rows.slice_pitch != row * height)) {
    packed.reserve(bytes.size());
    for (uint64_t z = 0; z < depth; ++z)
      for (uint64_t y = 0; y < height; ++y) packed.append(start + z * rows.slice_pitch + y * rows.row_pitch, row);
    bytes = packed;
  }
  if (memory.svm && holds_pointers(bytes))
    Recorder::get().note_gap("pointers that the host stored in shared virtual memory");
  return Recorder::get().store(bytes);
}

void expect_arrival(const MemoryState &memory, const Region &region, HostRows rows, cl_event event) {
  std::vector<Recorder::Arrival> &arrivals = Recorder::get().arrivals;
  if (arrivals.size() == arrivals.capacity()) forget_past_arrivals();
  const auto begin = reinterpret_cast<uintptr_t>(rows.start);
  arrivals.push_back(
      {begin, begin + span_of(with_pitches(rows, memory.described, region), memory.described, region), event});
  next.clRetainEvent(event);
}

void watch_source(const MemoryState &memory, const Region &region, HostRows rows, std::shared_ptr<_cl_event> event) {
  rows = with_pitches(rows, memory.described, region);
  Source source{rows,
                {row_size(memory.described, region), region.extent[1], region.extent[2]},
                span_of(rows, memory.described, region),
                std::move(event)};
  source.hash = hash_of(source);
  sources().push_back(std::move(source));
}

void check_sources_of_finished_writes() {
  check_sources([](const Source &source) { return !is_unfinished(source.event.get()); });
}

void check_all_sources() {
  check_sources([](const Source &) { return true; });
}

void check_sources_within(const MemoryState &memory, const Region &region, HostRows rows) {
  const auto begin = reinterpret_cast<uintptr_t>(rows.start);
  const uintptr_t end = begin + span_of(with_pitches(rows, memory.described, region), memory.described, region);
  check_sources([&](const Source &source) {
    const auto start = reinterpret_cast<uintptr_t>(source.rows.start);
    return begin < start + source.span && start < end;
  });
}

HostRows image_rows(const Memory &image, const void *start, uint64_t row_pitch, uint64_t slice_pitch) {
  if (image.image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {start, slice_pitch ? slice_pitch : row_pitch};
  return {start, row_pitch, slice_pitch};
}

bool is_open_to_host(MemoryState &memory) {
  return memory.root().watch || (!memory.mappings.empty() && memory.context->shares_host_memory);
}

void start_watching(MemoryState &memory, HostRows rows) {
  const Region region = whole(memory.described);
  memory.watch = std::make_unique<Watch>();
  Watch &watch = *memory.watch;
  watch.rows = with_pitches(rows, memory.described, region);
  watch.span = span_of(watch.rows, memory.described, region);
  watch.hashes.resize((watch.span + page_size - 1) / page_size);
  for (uint64_t page = 0; page < watch.hashes.size(); ++page) hash_again(watch, page);
}

void record_host_changes(const Use &use, const Order &command) {
  MemoryState &root = use.memory->root();
  if (!root.watch) {
    // To use memory that is still mapped is undefined, but it works where the device shares the host's memory.
    for (const auto &[pointer, mapping] : use.memory->mappings)
      if (mapping.writable) record_change(*use.memory, mapping.region, mapping.rows, command);
    return;
  }
  Watch &watch = *root.watch;
  if (!settle(watch)) return;
  const auto [first, end] = pages_of(use);
  bool changed = false;
  for (uint64_t page = first; page < end; ++page) {
    const uint64_t start = page * page_size;
    while (page < end && hash_again(watch, page)) ++page;
    const uint64_t stop = std::min(page * page_size, watch.span);
    changed |= stop > start;
    if (stop > start && !is_image(root.described))
      record_change(root, linear_region(root.described.id, start, stop - start),
                    {static_cast<const char *>(watch.rows.start) + start}, command);
  }
  if (changed && is_image(root.described)) record_change(root, whole(root.described), watch.rows, command);
}

void accept_device_changes(const Use &use) {
  const auto &watch = use.memory->root().watch;
  if (!watch) return;
  const auto [first, end] = pages_of(use);
  for (uint64_t page = first; page < end; ++page) hash_again(*watch, page);
}

} // namespace runnel::capture::record
