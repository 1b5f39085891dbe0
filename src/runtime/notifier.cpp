#include "runtime/notifier.h"

#include "runtime/threads.h"

#include <condition_variable>
#include <list>
#include <mutex>
#include <utility>

namespace runnel {
namespace {

class Notifier {
public:
  /// Leaves the call alone if there is no thread for it.
  bool post(std::function<void()> &call) {
    const std::lock_guard lock(mutex_);
    if (!started_) started_ = start_thread("runnel-notify", [this] { serve(); });
    if (!started_) return false;
    calls_.push_back(std::move(call));
    posted_.notify_one();
    return true;
  }

private:
  [[noreturn]] void serve() {
    for (;;)
      for (auto batch = take_all(); !batch.empty(); batch.pop_front()) batch.front()();
  }

  std::list<std::function<void()>> take_all() {
    std::unique_lock lock(mutex_);
    posted_.wait(lock, [&] { return !calls_.empty(); });
    return std::exchange(calls_, {});
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::list<std::function<void()>> calls_;
  bool started_ = false;
};

} // namespace

void notify_later(std::function<void()> call) {
  if (!per_process<Notifier>().post(call)) call();
}

} // namespace runnel
