#include "reduce/first_fault.h"

#include "capture/compare/search.h"
#include "capture/extract/launch_snapshot.h"
#include "capture/replay/progress.h"
#include "reduce/referee.h"

namespace runnel::reduce {
namespace {

Program recorded_program(const std::string &recording, Id id) {
  Reader reader(recording);
  while (const auto record = reader.next())
    if (const auto *program = std::get_if<Program>(&*record); program && program->id == id)
      return reader.load(*program);
  fail(bad_input, "the recording has changed");
}

Snapshot first_difference(Workshop &workshop, std::vector<Choice> choices, uint64_t launch) {
  const Survey &survey = workshop.survey;
  require(launch <= survey.launches, bad_input, "there is no launch {}: the recording has {}", launch, survey.launches);
  require(!survey.refused.contains(launch), bad_input, "launch {} was refused by the driver", launch);
  if (launch) return take_snapshot(workshop, launch);
  if (choices.size() == 1) choices.insert(choices.begin(), scalar_reference());
  SearchResult found = compare_step_by_step(workshop, choices);
  if (!found.decisive) survey.require_whole();
  require(found.decisive.has_value(), bad_input, "there is nothing to reduce: {}",
          found.harmless ? "the results differ only by rounding or the order of atomics"
                         : "no launch fails. Name the device that does with --on");
  Incident &incident = *found.decisive;
  if (incident.built) return {.program = recorded_program(survey.path, incident.built)};
  require(incident.in_launch, bad_input,
          "only a build or a launch can be reduced, and the first difference is in {}:\n{}", incident.place,
          incident.finding.evidence);
  return incident.alone ? std::move(*incident.alone) : take_snapshot(workshop, incident.launch);
}

/// Gives the time that it took.
double require_soundness(Workshop &workshop, const Snapshot &snapshot) {
  const Stopwatch stopwatch;
  if (snapshot.kernel.empty()) {
    const Reply reply = workshop.reference().ask(request_for(snapshot), workshop.seconds);
    require(reply.done(), bad_input, "the program may be at fault itself, for on Runnel it {}", failure_of(reply));
    return stopwatch.seconds();
  }
  const Checker::Outcome checked = Checker(workshop).run(request_for(snapshot), workshop.seconds);
  if (!checked.reports.empty())
    fail(bad_input, "the fault may be the kernel's own, so a smaller one would prove nothing. The checker reports:\n{}",
         checked.reports[0]);
  require(checked.quiet(), bad_input, "the checker cannot clear the launch, which {}", checked.failure);
  return stopwatch.seconds();
}

Case run_on(Workshop &workshop, const Choice &choice, const Snapshot &snapshot) {
  const Stopwatch stopwatch;
  Case tried{snapshot, workshop.hire(choice)->ask(request_for(snapshot), workshop.seconds)};
  tried.device_seconds = stopwatch.seconds();
  require(tried.reply.outcome != Reply::Outcome::Failed, bad_input,
          "only wrong results, a crash or a hang can be reduced, and {} {}", choice.label, failure_of(tried.reply));
  require(weigh(workshop, choice, tried), bad_input, "the launch has no expected results:\n{}", tried.finding.evidence);
  return tried;
}

} // namespace

std::pair<Fault, Case> find_first_fault(Workshop &workshop, const Options &options) {
  std::vector<Choice> choices;
  for (const std::string &name : options.devices.empty() ? std::vector<std::string>(1) : options.devices)
    choices.push_back(workshop.drivers.choose(name, workshop.survey.device));
  const Snapshot snapshot = first_difference(workshop, choices, options.launch);
  require(!snapshot.program.units.empty(), bad_input, "the recording does not have this program's source");

  const Progress progress("Running it alone");
  const double checker_seconds = require_soundness(workshop, snapshot);
  Fault fault{snapshot.kernel.empty() ? "A build" : 'L' + launch_name(snapshot.number, snapshot.kernel).substr(1)};
  std::optional<Case> original;
  for (const Choice &choice : choices) {
    Case tried = run_on(workshop, choice, snapshot);
    if (tried.reply.done() && (tried.is_build() || tried.finding.standings[0] < Standing::Unsure)) {
      fault.witnesses.push_back(choice);
      continue;
    }
    require(!original, bad_input, "both {} and {} differ from the scalar reference. Name one of them with --on",
            fault.device.label, choice.label);
    fault.device = choice;
    original = std::move(tried);
  }
  require(original.has_value(), bad_input, "there is nothing to reduce: no device fails on {} when it runs alone",
          snapshot.kernel.empty() ? "the build" : launch_name(snapshot.number, snapshot.kernel));
  fault.is_recorded_platform = fault.device.device.platform == workshop.survey.device.platform;
  original->checker_seconds = checker_seconds;
  return {std::move(fault), std::move(*original)};
}

} // namespace runnel::reduce
