#include "devices/cuda/variant.h"

#include "devices/cuda/launch_shape.h"
#include "devices/cuda/pinned_ids.h"
#include "support/error.h"
#include "support/log.h"
#include "support/round_up.h"

#include <dlfcn.h>

namespace runnel::cuda {

PlacedData::PlacedData(Card &card, const gpu::Data &data, uint64_t variables) {
  if (!data.size) return;
  allocation_ = card.memory.allocate(data.size + (data.alignment > memory_alignment ? data.alignment : 0));
  const size_t padding = -reinterpret_cast<uintptr_t>(allocation_->data()) % data.alignment;
  address_ = reinterpret_cast<uintptr_t>(allocation_->data()) + padding;
  std::string bytes = data.bytes;
  bytes.resize(data.size);
  for (const auto &[offset, to_variables] : data.relocations) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, &bytes[offset], sizeof pointer);
    pointer += to_variables ? variables : address_;
    std::memcpy(&bytes[offset], &pointer, sizeof pointer);
  }
  card.memory.upload(std::as_bytes(std::span(bytes)), allocation_->data() + padding);
}

/// CUDA opens its assembler only when its own cache misses.
void Variant::open_libraries() {
  [[maybe_unused]] static void *const assembler = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_LAZY | RTLD_LOCAL);
}

gpu::Facts Variant::hot_facts(gpu::Facts common, unsigned attempt) {
  common.attempt = attempt;
  return common;
}

void Variant::assemble(const std::string &ptx, const std::string &symbol) {
  code_.function = module_.emplace(source_.card, ptx, source_.info.name, optimises()).function(symbol);
}

bool Variant::spills(const gpu::KernelCode &code) const {
  int bytes = 0;
  CUDA_CALL(source_.card.gpu, cuFuncGetAttribute, &bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, code_.function);
  constexpr uint64_t frame_alignment = 16;
  return static_cast<uint64_t>(bytes) > round_up(code.private_bytes, frame_alignment);
}

void Variant::configure() {
  Gpu &gpu = source_.card.gpu;
  if (!facts_.free_groups || code_.stack_bytes) {
    int static_bytes = 0;
    CUDA_CALL(gpu, cuFuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, code_.function);
    CUDA_CALL(gpu, cuFuncSetAttribute, code_.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
              gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - static_bytes);
  }
  if (!facts_.free_groups) return;
  for (int threads = free_block_threads, most_resident = -1; threads > static_cast<int>(warp_size); threads /= 2) {
    int blocks = 0;
    CUDA_CALL(gpu, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, code_.function, threads,
              threads * code_.stack_bytes);
    // Smaller blocks share less through the cache, so they must gain an eighth.
    if (blocks * threads <= most_resident + most_resident / 8) continue;
    most_resident = blocks * threads;
    code_.best_threads = threads;
  }
}

void Variant::load(const gpu::KernelCode &made, std::chrono::nanoseconds making) {
  const cl_ulong start = host_time();
  const Gpu::Current current(source_.card.gpu);
  assemble(made.assembly, made.symbol);
  if (optimises() && spills(made)) assemble(with_pinned_ids(made.assembly), made.symbol);
  code_.stack_bytes = made.stack_bytes;
  configure();
  code_.constants = PlacedData(source_.card, made.constants, source_.variables);
  code_.dynamic_local_bytes = made.dynamic_local_bytes;
  code_.has_free_groups = facts_.free_groups && !made.needs_own_blocks;
  code_.items_per_thread = made.items_per_thread;
  code_.block_threads = made.block_threads;
  code_.thin_waves = made.thin_waves;
  code_.has_loops = made.has_loops;
  compile_nanoseconds_ = making.count() + host_time() - start;
  attempts_ = made.rivals;
  const std::optional<Size3> thin =
      choose_thin_block({.global = facts_.global_size}, 1, source_.card.gpu.multiprocessors);
  if (!thin) attempts_ &= ~bit_of(gpu::Strategy::ThinWarps);
  if (thin && volume(*thin) > 1 && made.thin_waves) attempts_ |= bit_of(gpu::Strategy::ThinnerWarps);
  // A process cannot end while NVIDIA's assembler is at work.
  constexpr uint64_t longest_wait = 1'000'000'000;
  if (compile_nanoseconds_ >= longest_wait) attempts_ = 0;
  log("kernel {} for {}: work-items per thread: {}", source_.info.name, source_.card.gpu.ptx.architecture,
      made.items_per_thread);
}

} // namespace runnel::cuda
