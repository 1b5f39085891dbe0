#pragma once

#include <condition_variable>
#include <mutex>
#include <unordered_set>

namespace runnel {
class Event;
}

namespace runnel::check {

/// The commands that may yet cause a report. Any thread may call it.
class PendingCommands {
public:
  void enqueued(const Event &event);
  void started(const Event &event);
  void ended(const Event &event);
  /// Returns when all have ended but those that wait for the host, or at the limit.
  void settle(std::chrono::seconds limit);

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_set<const Event *> waiting_, running_;
};

} // namespace runnel::check
