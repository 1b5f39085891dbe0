#include "devices/check/host/pending.h"

namespace runnel::check {

void PendingCommands::enqueued(const Event &event, HostTrace trace) {
  const std::lock_guard lock(mutex_);
  waiting_.insert(&event);
  traces_.insert_or_assign(&event, std::move(trace));
}

HostTrace PendingCommands::trace_of(const Event &event) {
  const std::lock_guard lock(mutex_);
  const auto found = traces_.find(&event);
  return found == traces_.end() ? HostTrace() : found->second;
}

void PendingCommands::started(const Event &event) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(&event);
  running_.insert(&event);
  changed_.notify_all();
}

void PendingCommands::ended(const Event &event) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(&event);
  running_.erase(&event);
  traces_.erase(&event);
  changed_.notify_all();
}

size_t PendingCommands::running_count() {
  const std::lock_guard lock(mutex_);
  return running_.size();
}

void PendingCommands::settle(std::chrono::seconds limit) {
  // A command that does not start this soon after the last has ended is taken to wait for a user event.
  constexpr std::chrono::milliseconds handover(200);
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::unique_lock lock(mutex_);
  while (!running_.empty() || !waiting_.empty()) {
    const auto until = running_.empty() ? std::min(deadline, std::chrono::steady_clock::now() + handover) : deadline;
    if (changed_.wait_until(lock, until) == std::cv_status::timeout) return;
  }
}

} // namespace runnel::check
