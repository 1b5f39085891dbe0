#pragma once

#include "runtime/event.h"

#include <deque>

/// A new buffer holds zeros, but pipelines make one at every step and overwrite it at once, and clearing it takes as
/// long as a simple kernel. So memory that is reused gets its zeros from the first command that needs them.
namespace runnel::cpu {

class PreparedLaunch;
struct Grouping;

/// Gives the command's objects the zeros that they are owed, unless it overwrites them. Not for a launch.
void settle_zeros(Event &event, const Command &command);

/// How much of their blind outputs (targets/cpu/blind_outputs.h) a kernel's launches are known to write. Its variants
/// share this, or a trial would time one of them after a clearing and the other not.
class Overwrites {
public:
  /// A bit for each argument.
  struct Outputs {
    uint64_t arguments = 0;
    std::string launch; ///< All that the places in them follow from.
  };

  /// Settles the zeros of the launch's objects, and returns the outputs that are worth a rehearsal.
  Outputs settle(Event &event, const Launch &launch, const Grouping &grouping, const PreparedLaunch &prepared,
                 bool may_rehearse);

  /// Runs the launch on this thread, twice: into scratch memory of zeros, and of ones. What comes out alike has been
  /// written. As the launch reads none of its outputs, it can then run for real.
  void rehearse(const Launch &launch, const PreparedLaunch &prepared, const Outputs &outputs);

private:
  struct Record {
    std::string launch;
    unsigned sightings = 0;
    uint64_t rehearsed = 0;
    std::array<size_t, 64> overwritten{}; ///< Bytes from the start, by argument.
  };
  Record &record_of(const std::string &launch);

  std::mutex mutex_;
  std::deque<Record> records_;
};

} // namespace runnel::cpu
