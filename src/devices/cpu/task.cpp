#include "devices/cpu/task.h"

#include "devices/cpu/worker_pool.h"

namespace runnel::cpu {

void divide(uint64_t units, std::span<Share> shares, uint64_t first) {
  const uint64_t each = units / shares.size(), longer = units % shares.size();
  for (uint64_t i = 0, begin = first; i < shares.size(); begin = shares[i++].end) {
    shares[i].next.store(begin, std::memory_order_relaxed);
    shares[i].end = begin + each + (i < longer);
  }
}

std::optional<Claims::Run> Claims::next() {
  for (; unvisited_ > 0; --unvisited_, current_ = current_ + 1 == shares_.size() ? 0 : current_ + 1) {
    Share &share = shares_[current_];
    for (uint64_t first = share.next.load(std::memory_order_relaxed); first < share.end;) {
      // Runs shrink as the share does, which makes for few claims and yet an even finish.
      const uint64_t left = share.end - first;
      const uint64_t count = std::min(left, std::max(grain_, left / 4));
      if (share.next.compare_exchange_weak(first, first + count, std::memory_order_relaxed)) return Run{first, count};
    }
  }
  return std::nullopt;
}

void Task::join(Claims claims) noexcept {
  try {
    const auto run = claims.next();
    if (!run) return;
    if (!started_.load(std::memory_order_relaxed) && !started_.exchange(true) && event_) event_->start();
    work(*run, claims);
  } catch (...) {
    keep_exception();
  }
}

void Task::hand_over(std::unique_ptr<Task> next) {
  next->started_ = true;
  WorkerPool::get().post(std::move(next));
  event_ = nullptr;
}

void Task::keep_exception() noexcept {
  if (!failed_.exchange(true)) failure_ = std::current_exception();
}

void Task::complete(std::unique_ptr<Task> task) noexcept {
  try {
    if (!task->failure_) task->conclude();
  } catch (...) {
    task->keep_exception();
  }
  Event *event = task->event_;
  const std::exception_ptr failure = task->failure_;
  task.reset();
  if (event) failure ? event->fail(failure) : event->finish();
}

} // namespace runnel::cpu
