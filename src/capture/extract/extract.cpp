#include "capture/compare/search.h"
#include "capture/extract/c_program.h"
#include "capture/extract/launch_snapshot.h"
#include "capture/extract/sealed_file.h"
#include "capture/extract/shrink.h"
#include "capture/replay/progress.h"
#include "capture/tools.h"
#include "support/log.h"
#include "support/text.h"

namespace runnel::capture {
namespace {

namespace fs = std::filesystem;

uint64_t choose_launch(Workshop &workshop, const Choice &choice, uint64_t asked) {
  const Survey &survey = workshop.survey;
  if (!survey.launches) survey.require_whole();
  require(survey.launches, bad_input, "the recording has no launches");
  require(asked <= survey.launches, bad_input, "there is no launch {}: the recording has {}", asked, survey.launches);
  require(!survey.refused.contains(asked), bad_input, "launch {} was refused by the driver", asked);
  if (asked || survey.launches == 1) return std::max<uint64_t>(asked, 1);
  const SearchResult found = compare_step_by_step(workshop, {scalar_reference(), choice});
  if (found.decisive && found.decisive->in_launch) return found.decisive->launch;
  if (survey.unfinished_launch && survey.fault()) return survey.unfinished_launch;
  require(found.harmless && found.harmless->in_launch, bad_input,
          "no launch fails on {}; name a device with --on, or a launch with --launch", choice.label);
  return found.harmless->launch;
}

Trial shrink(Shrinker &shrinker, Trial whole) {
  const Progress progress("Shrinking");
  return shrinker.shrink(std::move(whole));
}

const char *symptom_of(Standing standing) {
  switch (standing) {
  case Standing::Same: return "gives the expected results";
  case Standing::Near:
  case Standing::Rounding: return "gives results that differ by rounding";
  case Standing::Reordered: return "gives results that differ by the order of atomics";
  case Standing::Unsure: return "gives other results";
  case Standing::Alone: return "gives wrong results";
  case Standing::Crashed: return "crashes";
  default: return "gives no results";
  }
}

/// Only the user's own words make the path.
fs::path program_path(const ExtractOptions &options) {
  fs::path path = options.output;
  if (path.extension() != ".c") {
    require(!fs::exists(path) || fs::is_directory(path), bad_input, "{} is no folder, and its name does not end in .c",
            options.output);
    path /= "reproducer.c";
  }
  require_sealed_or_free(path, "the program", options.recording);
  return path;
}

} // namespace

int extract(const ExtractOptions &options) {
  const fs::path path = program_path(options);
  Workshop workshop(options.recording, options.timeout);
  const Choice choice = workshop.drivers.choose(options.device, workshop.survey.device);
  for (const std::string &gap : workshop.survey.gaps) warn("the recording lacks {}", gap);
  const uint64_t launch = choose_launch(workshop, choice, options.launch);
  Shrinker shrinker(workshop, choice);
  Trial trial = shrinker.run(take_snapshot(workshop, launch));
  require(trial.has_reference(), bad_input, "launch {} has no expected results:\n{}", launch, trial.finding.evidence);
  if (launch > 1 && workshop.has_variables(trial.snapshot))
    warn("the program has variables of its own: they start afresh, without what earlier launches stored in them");
  const Standing standing = trial.standing();
  const Range whole = trial.snapshot.launch.range;
  fmt::print("Launch {}, kernel {}: {} {}.\n", launch, printable_name(trial.snapshot.kernel), choice.label,
             symptom_of(standing));
  std::fflush(stdout);

  const auto checked = Checker(workshop).run({.kind = Request::Kind::Run, .snapshot = trial.snapshot}, options.timeout);
  if (!checked.reports.empty())
    warn("the fault may be the kernel's own, for the checker reports:\n{}", checked.reports[0]);
  if (!options.whole && checked.quiet() && standing != Standing::Same && standing != Standing::Failed) {
    trial = shrink(shrinker, std::move(trial));
    fmt::print("Shrunk from {} to {}.\n", group_count(whole),
               counted(group_count(trial.snapshot.launch.range), whole.local[0] ? "work-group" : "work-item"));
  }

  // A difference that the tolerances would hide can only be shown without them.
  const bool exact = standing > Standing::Same && standing <= Standing::Unsure;
  const std::string text =
      c_program({trial.snapshot, trial.finding.reference, workshop.views(trial.snapshot),
                 exact ? std::vector<double>{} : trial.finding.tolerances,
                 fmt::format("{} {}.", describe(choice.device), symptom_of(standing)), choice.device.platform,
                 choice.device.platform == workshop.survey.device.platform});
  write_sealed(path, text);
  fmt::print("Wrote {} ({} KiB).\n", path.native(), (text.size() + 1023) / 1024);
  std::fflush(stdout);
  workshop.survey.require_whole();
  return 0;
}

} // namespace runnel::capture
