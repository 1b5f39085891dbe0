#include "capture/extract/launch_snapshot.h"

#include "capture/replay/progress.h"

namespace runnel::capture {

Snapshot take_snapshot(Workshop &workshop, uint64_t launch) {
  const Progress progress("Replaying up to the launch");
  const auto guide = workshop.hire(own_cpu(), {.follows_recording = true});
  Reply reply = guide->ask({Request::Kind::StepToLaunch, launch}, workshop.seconds * launch);
  if (reply.done()) reply = guide->ask({Request::Kind::Describe}, workshop.seconds);
  require(reply.done(), bad_input, "before launch {}, Runnel {}", launch, failure_of(reply));
  require(reply.snapshot.number == launch, bad_input, "launch {} did not run", launch);
  return std::move(reply.snapshot);
}

} // namespace runnel::capture
