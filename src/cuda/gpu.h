#pragma once

#include "cuda/driver.h"

#include <CL/cl.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace runnel::cuda {

/// One card's CUDA context, and whether it still works.
class Gpu {
public:
  explicit Gpu(int handle);

  /// Makes the context the calling thread's for a while, and leaves the host's own use of CUDA as it was.
  /// The first starts the context, which takes long and may throw.
  class Current {
  public:
    explicit Current(Gpu &gpu);
    Current(const Current &) = delete;
    ~Current();
  };

  /// An event from a pool, to which it returns.
  struct Recycle {
    Gpu *gpu = nullptr;
    bool timed = false;
    void operator()(OpaqueEvent *event) const;
  };
  using Fence = std::unique_ptr<OpaqueEvent, Recycle>;

  /// Pinned, and holds null or the name of the kernel that a stream last started.
  using ProgressWord = std::atomic<const char *>;

  int attribute(Attribute which) const;
  /// Throws unless the call succeeded. A fault of the device's puts it out of use.
  void check(Result result, const char *call, cl_int if_out_of_memory = CL_OUT_OF_RESOURCES);
  bool is_lost() const { return lost_.load(std::memory_order_acquire) || was_started_before_a_fork(); }
  void require_working() const;
  /// For giving things back, which must not throw and is pointless on a lost device.
  void tidy_up(const std::function<void()> &calls) noexcept;

  // These need a Current.
  StreamHandle create_stream();
  Fence record(StreamHandle stream, bool timed = false);
  bool has_passed(const Fence &fence) { return is_done(driver.cuEventQuery(fence.get())); }
  bool is_idle(StreamHandle stream) { return is_done(driver.cuStreamQuery(stream)); }
  /// Spins only briefly.
  void await(const Fence &fence);
  ProgressWord &take_progress_word();

  void give_back(ProgressWord &word);

  const int handle;
  const size_t multiprocessors;
  const size_t max_pitch;
  /// What PTX is made for. NVIDIA's driver translates it for later cards too.
  const std::string architecture;

private:
  ContextHandle start();
  bool is_done(Result answer);
  [[noreturn]] void lose(Result cause);
  std::string running_kernels() const;

  std::atomic<ContextHandle> context_{nullptr};
  std::atomic<bool> lost_{false};
  std::mutex mutex_;
  std::string why_lost_;
  std::vector<EventHandle> spare_events_[2]; ///< Untimed and timed.
  std::vector<ProgressWord *> all_words_;
  std::vector<ProgressWord *> spare_words_;
};

#define CUDA_CALL(gpu, function, ...) (gpu).check(::runnel::cuda::driver.function(__VA_ARGS__), #function)

} // namespace runnel::cuda
