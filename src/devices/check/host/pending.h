#pragma once

#include "devices/check/host/host_trace.h"

#include <condition_variable>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace runnel {
class Event;
}

namespace runnel::check {

/// The commands that may yet cause a report. Any thread may call it.
class PendingCommands {
public:
  void enqueued(const Event &event, HostTrace trace);
  /// Where the host enqueued a command that has not ended.
  HostTrace trace_of(const Event &event);
  void started(const Event &event);
  void ended(const Event &event);
  size_t running_count();
  /// Returns when all have ended but those that wait for the host, or at the limit.
  void settle(std::chrono::seconds limit);

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::unordered_set<const Event *> waiting_, running_;
  std::unordered_map<const Event *, HostTrace> traces_;
};

} // namespace runnel::check
