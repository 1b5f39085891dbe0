#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <string>
#include <thread>

namespace runnel::capture {

/// While it lives, a line on stderr says how far a task has come: if that is a terminal, and the task takes a while.
/// One that starts within another shows nothing.
class Progress {
public:
  /// With no launches to count, it shows only the time.
  explicit Progress(std::string task, uint64_t launches = 0);
  ~Progress();

  void reach(uint64_t launch) const;
  /// Whether this launch is one of the few to follow. Following all would slow the replay.
  bool follows(uint64_t launch) const;
  /// Launches are queued long before they run.
  void reach_when_complete(uint64_t launch, cl_event event) const;

private:
  uint64_t launches_;
  std::jthread painter_;
};

} // namespace runnel::capture
