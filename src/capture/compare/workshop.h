#pragma once

#include "capture/compare/difference.h"
#include "capture/compare/drivers.h"
#include "capture/compare/variants.h"
#include "support/files.h"

#include <cmath>

namespace runnel::capture {

/// A recording that has been verified, with the processes that the tools share to study it.
class Workshop {
  ScratchFolder folder_;

public:
  /// `seconds` is how long one launch may take.
  Workshop(const std::string &recording, double seconds);

  std::unique_ptr<Worker> hire(const Choice &choice, Opening opening = {}, bool shows_output = false) const;
  /// A process that builds every program as this variant.
  Worker &reference(const Variant &variant = {});
  std::vector<View> views(const Snapshot &snapshot);
  /// Whether its program keeps values from one launch to the next, which no snapshot holds.
  bool has_variables(const Snapshot &snapshot) { return study(snapshot).has_variables; }
  std::string file(const char *name) const { return folder_.path() / name; }

  const Survey survey;
  Drivers drivers;
  double seconds;
  Tolerance tolerance;
  /// For the reference. See Opening.
  bool follows_recording = false;

private:
  const Reply &study(const Snapshot &snapshot);

  std::map<std::pair<std::string, bool>, std::unique_ptr<Worker>> references_;
  std::map<std::pair<Id, std::string>, Reply> studied_;
};

/// Such as "crashes (SIGSEGV)".
std::string failure_of(const Reply &reply);

/// Runnel's checker, in a process of its own.
class Checker {
public:
  /// Stray accesses are all that can harm a later launch, and cost next to nothing to find.
  enum class Depth : uint8_t { Everything, StrayAccesses, EvenEqualWrites };
  explicit Checker(Workshop &workshop, Depth depth = Depth::Everything);

  struct Outcome {
    std::vector<std::string> reports; ///< All so far.
    size_t errors = 0;                ///< The others are warnings.
    std::string failure;              ///< Why it did not get to the end.
    bool was_stopped = false;         ///< As its budget was spent, which is no failure.
    State state;                      ///< After a Run.
    bool quiet() const { return reports.empty() && failure.empty(); }
  };
  /// In seconds of processor time, which other work on the machine does not use up.
  struct Budget {
    double once_it_has_an_error, otherwise;
  };
  Outcome run(const Request &request, double seconds, Budget budget = {INFINITY, INFINITY});

private:
  Outcome read_log() const;

  std::string log_;
  std::unique_ptr<Worker> worker_;
};

} // namespace runnel::capture
