#pragma once

#include "capture/compare/legal_error.h"
#include "capture/compare/workshop.h"

namespace runnel::capture {

enum class Verdict : uint8_t { Agree, Rounding, AtomicOrder, Driver, YourCode, CannotTell };

/// What one driver made of a launch.
struct Opinion {
  std::string label;
  bool is_runnel = false;
  Reply reply;
};

/// How an opinion stands to the scalar reference, from best to worst.
enum class Standing : uint8_t { Same, Near, Rounding, Reordered, Unsure, Alone, Crashed, Failed };

struct WrongValue {
  size_t view;
  Distance::Place place;
};

struct Finding {
  Verdict verdict = Verdict::Agree;
  std::string evidence, reason; ///< Indented lines, and a sentence or two.
  // Only where the reference was asked:
  std::vector<Standing> standings;
  State reference;
  std::vector<double> tolerances; ///< For each view, how far legal differences were seen to reach.
  std::optional<WrongValue> wrong_value;

  bool is_harmless() const { return verdict <= Verdict::AtomicOrder; }
};

Consult running_alone(Workshop &workshop, const Snapshot &snapshot);

/// Weighs opinions on the state of a snapshot's roots, on the assumption that the kernel is free of faults. A single
/// opinion is weighed against the reference.
Finding judge(Workshop &workshop, const Snapshot &snapshot, const std::vector<Opinion> &opinions, const Traits &traits,
              const Consult &consult);

/// For a build, or a launch that the recorded driver refused, that did not end alike on all sides.
Finding judge_attempt(const std::vector<Opinion> &opinions, bool is_build);

/// That value, or else the first in which the opinions differ, as each has it.
std::string show_difference(const std::vector<View> &views, const std::vector<const Opinion *> &opinions,
                            std::optional<WrongValue> wrong = {});

} // namespace runnel::capture
