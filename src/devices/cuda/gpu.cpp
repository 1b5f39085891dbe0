#include "devices/cuda/gpu.h"

#include "devices/cuda/patience.h"
#include "runtime/event.h"
#include "support/error.h"
#include "support/log.h"
#include "support/system.h"

#include <set>
#include <thread>

namespace runnel::cuda {
namespace {

/// CUDA brings any number into its range, in which the lowest comes first.
constexpr int usual_priority = 0, highest_priority = -1000;

std::string blame(const std::string &kernels, const std::string &cause) {
  if (kernels.empty()) return fmt::format("the GPU has failed: {}.", cause);
  return fmt::format("kernel {} faulted on the GPU: {}. To find the line, run the program under `runnel check`.",
                     kernels, cause);
}

/// Those after which, as CUDA's documentation has it, all further work fails.
bool is_lasting(Result result) {
  return result == CUDA_ERROR_ILLEGAL_ADDRESS || result == CUDA_ERROR_LAUNCH_TIMEOUT || result == CUDA_ERROR_ASSERT ||
         (result >= CUDA_ERROR_HARDWARE_STACK_ERROR && result <= CUDA_ERROR_LAUNCH_FAILED) ||
         result == CUDA_ERROR_ECC_UNCORRECTABLE || result == CUDA_ERROR_CONTAINED ||
         result == CUDA_ERROR_EXTERNAL_DEVICE || result == CUDA_ERROR_DEINITIALIZED;
}

} // namespace

Gpu::Gpu(const Hardware &hardware) : Hardware(hardware), context_(hardware) {
  const Current current(*this);
  fault_word_ = &take_progress_word();
}

/// The host may go on using the context.
Gpu::~Gpu() {
  tidy_up([&] {
    for (const std::vector<EventHandle> &events : spare_events_) std::ranges::for_each(events, driver.cuEventDestroy);
    std::ranges::for_each(spare_streams_, driver.cuStreamDestroy);
    std::ranges::for_each(pinned_, driver.cuMemFreeHost);
  });
}

Gpu::Current::Current(Gpu &gpu, bool only_tidies) {
  if (!only_tidies || was_started_before_a_fork()) gpu.require_working();
  relaxed_.emplace();
  CUDA_CALL(gpu, cuCtxPushCurrent, gpu.context_.handle());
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

/// An error that is not known to last is taken for "not yet", until it has.
bool Gpu::is_done(Result answer) {
  constexpr cl_ulong longest_silence = 2'000'000'000;
  if (answer == CUDA_SUCCESS || answer == CUDA_ERROR_NOT_READY) [[likely]] {
    if (unanswered_since_.load(std::memory_order_relaxed)) unanswered_since_ = 0;
    if (const char *kernel = fault_word_->load())
      lose(blame(fmt::format("'{}'", kernel), "an access was misaligned, or far outside its object") +
               " The GPU can be used again once all its contexts have been released",
           false);
    return answer == CUDA_SUCCESS;
  }
  cl_ulong since = 0;
  const bool is_first = unanswered_since_.compare_exchange_strong(since, host_time());
  if (is_lasting(answer) || (!is_first && host_time() - since > longest_silence)) lose(answer);
  return false;
}

void Gpu::require_working(cl_int error) const {
  require(!was_started_before_a_fork(), error, refused_after_a_fork);
  if (is_lost()) throw Error(error, why_lost_);
}

std::string Gpu::running_kernels() {
  const std::lock_guard lock(mutex_);
  std::set<std::string_view> names;
  for (const ProgressWord *word : all_words_)
    if (const char *name = word->load()) names.insert(name);
  std::string list;
  for (const std::string_view name : names) list += fmt::format("{}'{}'", list.empty() ? "" : " or ", name);
  return list;
}

void Gpu::lose(Result cause) {
  const bool is_exit = cause == CUDA_ERROR_DEINITIALIZED;
  const bool names_kernels = !is_exit && !is_lost() && is_lasting(cause);
  lose(blame(names_kernels ? running_kernels() : "", describe(cause)) + " This process cannot use that GPU again",
       is_exit);
}

void Gpu::lose(const std::string &reason, bool quietly) {
  const std::lock_guard lock(mutex_);
  if (!is_lost()) {
    why_lost_ = reason;
    lost_ = true;
    if (!quietly) write_to_stderr(why_lost_);
  }
  throw Error(CL_OUT_OF_RESOURCES, why_lost_);
}

bool Gpu::tidy_up(const std::function<void()> &calls) noexcept try {
  const Current current(*this, true);
  calls();
  return true;
} catch (const std::exception &) {
  return false;
}

void Gpu::keep_to_the_end(std::shared_ptr<const void> memory) {
  if (was_started_before_a_fork()) return;
  const std::lock_guard lock(mutex_);
  kept_.push_back(std::move(memory));
}

Gpu::PooledStream Gpu::take_stream() {
  StreamHandle stream = nullptr;
  if (const std::lock_guard lock(mutex_); !spare_streams_.empty()) {
    stream = spare_streams_.back();
    spare_streams_.pop_back();
  }
  if (!stream) CUDA_CALL(*this, cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, usual_priority);
  return {stream, {this}};
}

Gpu::PooledStream Gpu::create_urgent_stream() {
  StreamHandle stream = nullptr;
  CUDA_CALL(*this, cuStreamCreateWithPriority, &stream, CU_STREAM_NON_BLOCKING, highest_priority);
  return {stream, {this}};
}

void Gpu::Recycle::operator()(OpaqueStream *stream) const {
  const std::lock_guard lock(gpu->mutex_);
  gpu->spare_streams_.push_back(stream);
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

std::byte *Gpu::allocate_pinned(size_t size) {
  std::byte *bytes = nullptr;
  check(driver.cuMemHostAlloc(&bytes, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP), "cuMemHostAlloc",
        CL_OUT_OF_HOST_MEMORY);
  const std::lock_guard lock(mutex_);
  return pinned_.emplace_back(bytes);
}

Gpu::ProgressWord &Gpu::take_progress_word() {
  std::unique_lock lock(mutex_);
  if (spare_words_.empty()) {
    lock.unlock();
    std::byte *page = allocate_pinned(system_page_bytes());
    lock.lock();
    for (size_t offset = 0; offset < system_page_bytes(); offset += sizeof(ProgressWord))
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
