#include "runtime/background.h"

#include "runtime/threads.h"
#include "support/error.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace runnel {
namespace {

class Background {
public:
  void run(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    if (idle_ <= jobs_.size()) {
      require(start_thread("runnel-mover", [this] { serve(); }), CL_OUT_OF_HOST_MEMORY, "cannot start a thread");
      ++idle_;
    }
    jobs_.push_back(std::move(job));
    posted_.notify_one();
  }

private:
  void serve() {
    constexpr std::chrono::seconds patience{5};
    std::unique_lock lock(mutex_);
    while (posted_.wait_for(lock, patience, [&] { return !jobs_.empty(); })) {
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      --idle_;
      lock.unlock();
      std::exchange(job, {})();
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> jobs_;
  size_t idle_ = 0;
};

} // namespace

void run_in_background(std::function<void()> job) { per_process<Background>().run(std::move(job)); }

} // namespace runnel
