#pragma once

#include "capture/replay/target.h"

#include <deque>
#include <fstream>

namespace runnel::capture {

/// The device's own times for commands, as a table of kernels and as a timeline.
class Timings {
public:
  /// The timeline goes to this file, if it has a name, in the Trace Event format that Perfetto opens.
  explicit Timings(const std::string &timeline);

  /// `launch` is 0 for a transfer.
  void add(Owned<cl_event> event, std::string name, Id queue, uint64_t launch);
  bool wants_transfers() const { return timeline_.is_open(); }
  /// Once all commands are complete.
  std::string finish();

private:
  struct Command {
    Owned<cl_event> event;
    std::string name;
    Id queue;
    uint64_t launch;
  };
  struct Total {
    uint64_t launches = 0, sum = 0, shortest = UINT64_MAX, longest = 0;
  };
  struct Track {
    Id queue;
    uint64_t busy_until;
  };
  void take_oldest();
  void draw(const Command &command, uint64_t start, uint64_t end);
  size_t track_for(Id queue, uint64_t start);

  std::string path_;
  std::ofstream timeline_;
  std::deque<Command> running_;
  std::map<std::string, Total> totals_;
  std::vector<Track> tracks_;
  uint64_t origin_ = 0;
};

} // namespace runnel::capture
