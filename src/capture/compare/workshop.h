#pragma once

#include "capture/compare/difference.h"
#include "capture/compare/drivers.h"
#include "support/files.h"

namespace runnel::capture {

/// A recording that has been verified, with the processes that the tools share to study it.
class Workshop {
  ScratchFolder folder_;

public:
  /// `seconds` is how long one launch may take.
  Workshop(const std::string &recording, double seconds);

  std::unique_ptr<Worker> hire(const Choice &choice, Opening opening = {}, bool shows_output = false) const;
  /// The scalar reference, with a prelude before every source.
  Worker &reference(const std::string &prelude = "");
  std::vector<View> views(const Snapshot &snapshot) { return views_of(snapshot, study(snapshot).parameters); }
  /// Whether its program keeps values from one launch to the next, which no snapshot holds.
  bool has_variables(const Snapshot &snapshot) { return study(snapshot).has_variables; }
  std::string file(const char *name) const { return folder_.path() / name; }

  const Survey survey;
  Drivers drivers;
  double seconds;
  /// For the reference. See Opening.
  bool follows_recording = false;

private:
  const Reply &study(const Snapshot &snapshot);

  std::map<std::string, std::unique_ptr<Worker>> references_;
  std::map<std::pair<Id, std::string>, Reply> studied_;
};

/// Such as "crashes (SIGSEGV)".
std::string failure_of(const Reply &reply);

/// Runnel's checker, in a process of its own.
class Checker {
public:
  explicit Checker(Workshop &workshop);

  struct Outcome {
    std::vector<std::string> reports; ///< All so far.
    size_t errors = 0;                ///< The others are warnings.
    std::string failure;              ///< Why it did not get to the end.
    bool quiet() const { return reports.empty() && failure.empty(); }
  };
  Outcome run(const Request &request, double seconds);

private:
  std::string log_;
  std::unique_ptr<Worker> worker_;
};

} // namespace runnel::capture
