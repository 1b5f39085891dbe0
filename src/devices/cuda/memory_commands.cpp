#include "devices/cuda/memory_commands.h"

#include "runtime/box.h"
#include "support/system.h"

namespace runnel::cuda {
namespace {

using Progress = Stream::Progress;

/// Up to these sizes, a transfer of unpinned memory takes its turn in the stream and holds up nothing.
constexpr size_t small_upload = 1 << 20, small_download = 256 << 10;

std::span<const std::byte> bytes_of(const Place &place, const Size3 &region) {
  return {place.address, extent_of(place, region)};
}

bool gpu_reaches(const Place &place, const Size3 &region) {
  return place.on_device || is_pinned(place.address, extent_of(place, region));
}

/// CUDA's own staging is the quickest for a small upload, but it may wait for other work.
bool cuda_stages_best(const Copy &copy, const Lane &lane) {
  return copy.to.on_device && volume(copy.region) <= small_upload && !lane.card.gpu.is_busy() &&
         is_dense(copy.from, copy.region) && is_dense(copy.to, copy.region);
}

PinnedPool::Block take_block(Card &card, size_t size) {
  const Gpu::Current current(card.gpu);
  return card.memory.pinned.take(size);
}

Progress start_small_upload(Event &event, const Copy &copy, Lane &lane) {
  Gpu &gpu = lane.card.gpu;
  const size_t size = volume(copy.region), piece = std::max<size_t>(size / 8, 128 << 10);
  const PinnedPool::Block block = take_block(lane.card, size);
  const auto issue = [&](StreamHandle stream) {
    if (!is_dense(copy.to, copy.region)) {
      pack(copy.from, copy.region, 0, size, block.get());
      return copy_box(gpu, dense_place(block.get(), copy.region), copy.to, copy.region, stream);
    }
    for (size_t begin = 0, end = 0; begin < size; begin = end) {
      end = std::min(begin + piece, size);
      pack(copy.from, copy.region, begin, end, block.get() + begin);
      CUDA_CALL(gpu, cuMemcpyAsync, copy.to.address + begin, block.get() + begin, end - begin, stream);
    }
  };
  return lane.push(event, issue, {.step = [block] {}});
}

Progress start_small_download(Event &event, const Copy &copy, Lane &lane) {
  const PinnedPool::Block block = take_block(lane.card, volume(copy.region));
  const Place packed = dense_place(block.get(), copy.region);
  const auto issue = [&](StreamHandle stream) { copy_box(lane.card.gpu, copy.from, packed, copy.region, stream); };
  const auto deliver = [&copy, block] { unpack(copy.to, copy.region, 0, volume(copy.region), block.get()); };
  return lane.push(event, issue, {.step = deliver, .writes = bytes_of(copy.to, copy.region)});
}

void copy_on_host(const Copy &copy) {
  for_each_stretch(copy.region, 0, volume(copy.region), [&](const Stretch &row) {
    if (row.in(copy.to) != row.in(copy.from)) std::memmove(row.in(copy.to), row.in(copy.from), row.size);
  });
}

void repeat(const Pattern &pattern, std::byte *to, size_t size) {
  for (size_t done = 0; done < size; done += pattern.size) std::memcpy(to + done, pattern.bytes.data(), pattern.size);
}

bool has_period(const Pattern &pattern, size_t period) {
  for (size_t i = 0; i < std::max(pattern.size, period); ++i)
    if (pattern.bytes[i % pattern.size] != pattern.bytes[i % period % pattern.size]) return false;
  return period % pattern.size == 0 || pattern.size % period == 0;
}

/// Spreads the box's first `done` bytes over all of it, doubling along one axis after another.
void spread(Gpu &gpu, const Place &box, const Size3 &region, size_t done, StreamHandle stream) {
  const Size3 steps{1, box.row_pitch, box.slice_pitch};
  Size3 filled{done, 1, 1};
  for (size_t axis = 0; axis < 3; ++axis)
    while (filled[axis] < region[axis]) {
      Size3 part = filled;
      part[axis] = std::min(filled[axis], region[axis] - filled[axis]);
      copy_box(gpu, box, {{}, box.address + filled[axis] * steps[axis], box.row_pitch, box.slice_pitch}, part, stream);
      filled[axis] += part[axis];
    }
}

} // namespace

Progress start_on_host(Event &event, std::function<void()> work) {
  return event.run_blocking([&event, work = std::move(work)] {
    event.wait_for_earlier();
    event.start();
    work();
    return Progress::Finished;
  });
}

Progress start_copy(Event &event, const Copy &copy, Lane &lane) {
  Card &card = lane.card;
  if (volume(copy.region) == 0) return lane.push(event, [](StreamHandle) {});
  if (!copy.from.on_device && !copy.to.on_device)
    return start_on_host(event, [&] {
      card.gpu.require_working();
      copy_on_host(copy);
    });
  const Place &host = copy.from.on_device ? copy.to : copy.from;
  // An earlier download delivers its bytes only when it ends, so whatever else uses them must wait for that.
  const bool is_awaited = !host.on_device && lane.will_write(bytes_of(host, copy.region));
  if (!is_awaited && (cuda_stages_best(copy, lane) || gpu_reaches(host, copy.region)))
    return lane.push(event, [&](StreamHandle stream) { copy_box(card.gpu, copy.from, copy.to, copy.region, stream); });

  const bool is_small =
      volume(copy.region) <= (copy.to.on_device ? small_upload : small_download) && !card.memory.pinned.is_strained();
  if (copy.from.on_device)
    return is_small ? start_small_download(event, copy, lane) : start_on_host(event, [&] {
      card.memory.transfer(GpuMemory::Direction::Down, copy.to, copy.from, copy.region);
    });
  // A small upload reads its source now, ahead of its turn.
  if (is_small && !is_awaited) return start_small_upload(event, copy, lane);
  return start_on_host(event, [&] { card.memory.transfer(GpuMemory::Direction::Up, copy.from, copy.to, copy.region); });
}

Progress start_fill(Event &event, const Fill &fill, Lane &lane) {
  Gpu &gpu = lane.card.gpu;
  const Pattern &pattern = fill.pattern;
  const Size3 region = is_dense(fill.to, fill.region) ? Size3{volume(fill.region), 1, 1} : fill.region;
  if (region[0] == 0) return lane.push(event, [](StreamHandle) {});
  if (!fill.to.on_device)
    return start_on_host(event, [&fill, region] {
      for_each_stretch(region, 0, volume(region),
                       [&](const Stretch &row) { repeat(fill.pattern, row.in(fill.to), row.size); });
    });

  std::byte *const start = fill.to.address;
  const bool by_words = (reinterpret_cast<uintptr_t>(start) | region[0]) % 4 == 0 && has_period(pattern, 4);
  if (by_words || has_period(pattern, 1))
    return lane.push(event, [&](StreamHandle stream) {
      uint32_t word = 0;
      for (size_t i = 0; i < 4; ++i) word |= std::to_integer<uint32_t>(pattern.bytes[i % pattern.size]) << 8 * i;
      by_words ? CUDA_CALL(gpu, cuMemsetD32Async, start, word, region[0] / 4, stream)
               : CUDA_CALL(gpu, cuMemsetD8Async, start, word & 0xff, region[0], stream);
      spread(gpu, fill.to, region, region[0], stream);
    });
  const size_t seed_size = std::min(region[0], 4 * system_page_bytes() / pattern.size * pattern.size);
  const PinnedPool::Block seed = take_block(lane.card, seed_size);
  repeat(pattern, seed.get(), seed_size);
  const auto issue = [&](StreamHandle stream) {
    CUDA_CALL(gpu, cuMemcpyAsync, start, seed.get(), seed_size, stream);
    spread(gpu, fill.to, region, seed_size, stream);
  };
  return lane.push(event, issue, {.step = [seed] {}});
}

} // namespace runnel::cuda
