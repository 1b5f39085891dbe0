#include "cuda/gpu.h"

#include "cuda/patience.h"
#include "runtime/device.h"
#include "support/error.h"
#include "support/log.h"

#include <set>
#include <thread>

namespace runnel::cuda {
namespace {

std::string architecture_of(const Gpu &gpu) {
  const int capability = 10 * gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         gpu.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  for (const int known : {90, 89, 86, 80, 75})
    if (capability >= known) return fmt::format("sm_{}", known);
  return "sm_70";
}

/// Those after which, as CUDA's documentation has it, all further work fails.
bool is_lasting(Result result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED) ||
         result == CUDA_ERROR_ECC_UNCORRECTABLE || result == CUDA_ERROR_CONTAINED ||
         result == CUDA_ERROR_EXTERNAL_DEVICE || result == CUDA_ERROR_DEINITIALIZED;
}

} // namespace

Gpu::Gpu(int device)
    : handle(device), multiprocessors(attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)),
      max_pitch(attribute(CU_DEVICE_ATTRIBUTE_MAX_PITCH)), architecture(architecture_of(*this)) {}

int Gpu::attribute(Attribute which) const {
  int value = 0;
  return driver.cuDeviceGetAttribute(&value, which, handle) == CUDA_SUCCESS ? value : 0;
}

ContextHandle Gpu::start() {
  ContextHandle context = context_.load(std::memory_order_acquire);
  if (context) return context;
  // Threads that race here get the same context, and its count of users no longer matters.
  CUDA_CALL(*this, cuDevicePrimaryCtxRetain, &context, handle);
  return context_ = context;
}

Gpu::Current::Current(Gpu &gpu) {
  gpu.require_working();
  CUDA_CALL(gpu, cuCtxPushCurrent, gpu.start());
}

Gpu::Current::~Current() {
  ContextHandle popped = nullptr;
  driver.cuCtxPopCurrent(&popped);
}

void Gpu::check(Result result, const char *call, cl_int if_out_of_memory) {
  if (result == CUDA_SUCCESS) [[likely]]
    return;
  if (is_lasting(result)) lose(result);
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? if_out_of_memory : CL_OUT_OF_RESOURCES, "{} failed: {}", call,
       describe(result));
}

bool Gpu::is_done(Result answer) {
  if (answer != CUDA_SUCCESS && answer != CUDA_ERROR_NOT_READY) lose(answer);
  return answer == CUDA_SUCCESS;
}

void Gpu::require_working() const {
  require(!was_started_before_a_fork(), CL_OUT_OF_RESOURCES,
          "the child of a fork cannot use a GPU that its parent has listed");
  if (is_lost()) throw Error(CL_OUT_OF_RESOURCES, why_lost_);
}

std::string Gpu::running_kernels() const {
  std::set<std::string_view> names;
  for (const ProgressWord *word : all_words_)
    if (const char *name = word->load()) names.insert(name);
  std::string list;
  for (const std::string_view name : names) list += fmt::format("{}'{}'", list.empty() ? "" : " or ", name);
  return list;
}

void Gpu::lose(Result cause) {
  const std::lock_guard lock(mutex_);
  if (!is_lost()) {
    const bool is_exit = cause == CUDA_ERROR_DEINITIALIZED;
    const std::string kernels = is_exit ? "" : running_kernels();
    why_lost_ =
        kernels.empty()
            ? fmt::format("the GPU has failed: {}.", describe(cause))
            : fmt::format("kernel {} faulted on the GPU: {}. To find the line, run the program under `runnel check`.",
                          kernels, describe(cause));
    why_lost_ += " This process cannot use that GPU again";
    lost_ = true;
    if (!is_exit) write_to_stderr(why_lost_);
  }
  throw Error(CL_OUT_OF_RESOURCES, why_lost_);
}

void Gpu::tidy_up(const std::function<void()> &calls) noexcept try {
  const Current current(*this);
  calls();
} catch (const std::exception &) { // NOLINT(bugprone-empty-catch): whatever was to be freed went with the context.
}

StreamHandle Gpu::create_stream() {
  StreamHandle stream = nullptr;
  CUDA_CALL(*this, cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

void Gpu::Recycle::operator()(OpaqueEvent *event) const {
  const std::lock_guard lock(gpu->mutex_);
  gpu->spare_events_[timed].push_back(event);
}

Gpu::Fence Gpu::record(StreamHandle stream, bool timed) {
  EventHandle event = nullptr;
  if (const std::lock_guard lock(mutex_); !spare_events_[timed].empty()) {
    event = spare_events_[timed].back();
    spare_events_[timed].pop_back();
  }
  if (!event) CUDA_CALL(*this, cuEventCreate, &event, timed ? 0 : CU_EVENT_DISABLE_TIMING);
  Fence fence(event, {this, timed});
  CUDA_CALL(*this, cuEventRecord, event, stream);
  return fence;
}

void Gpu::await(const Fence &fence) {
  for (const Patience patience; !has_passed(fence);)
    patience.may_spin() ? pause_briefly() : std::this_thread::sleep_for(patience.nap());
}

Gpu::ProgressWord &Gpu::take_progress_word() {
  std::unique_lock lock(mutex_);
  if (spare_words_.empty()) {
    lock.unlock();
    std::byte *page = nullptr;
    CUDA_CALL(*this, cuMemHostAlloc, &page, page_bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    lock.lock();
    for (size_t offset = 0; offset < page_bytes; offset += sizeof(ProgressWord))
      spare_words_.push_back(all_words_.emplace_back(new (page + offset) ProgressWord(nullptr)));
  }
  ProgressWord &word = *spare_words_.back();
  spare_words_.pop_back();
  return word;
}

void Gpu::give_back(ProgressWord &word) {
  const std::lock_guard lock(mutex_);
  if (!is_lost()) word = nullptr;
  spare_words_.push_back(&word);
}

} // namespace runnel::cuda
