#include "capture/compare/workshop.h"

#include "capture/replay/progress.h"
#include "support/text.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace runnel::capture {
namespace {

Survey verified(const std::string &recording) {
  const Progress progress("Reading the recording");
  return {recording, true};
}

} // namespace

Workshop::Workshop(const std::string &recording, double limit)
    : survey(verified(recording)), drivers(folder_.path()), seconds(limit) {}

std::unique_ptr<Worker> Workshop::hire(const Choice &choice, Opening opening, bool shows_output) const {
  opening.recording = survey.path;
  opening.folder = folder_.path();
  opening.device = choice.device.id;
  Environment environment = choice.environment;
  if (!shows_output) environment.emplace("RUNNEL_CHECK", "");
  return std::make_unique<Worker>(Worker::Setup{choice.library, std::move(opening), environment, shows_output});
}

Worker &Workshop::reference(const Variant &variant) {
  auto &worker = references_[{variant.prelude, variant.in_lock_step}];
  if (worker) return *worker;
  Choice choice = scalar_reference();
  if (variant.in_lock_step) {
    choice.environment["RUNNEL_VECTOR_WIDTH"] = "8";
    choice.environment.erase("RUNNEL_THREADS");
  }
  if (variant.flushes_subnormals.value_or(false)) choice.environment["RUNNEL_BUILD_OPTIONS"] = Variant::flushing_option;
  worker = hire(choice, {.prelude = variant.prelude, .follows_recording = follows_recording});
  return *worker;
}

std::vector<View> Workshop::views(const Snapshot &snapshot) {
  std::vector<View> views = views_of(snapshot, study(snapshot).parameters);
  for (View &view : views) view.tolerance = tolerance;
  return views;
}

const Reply &Workshop::study(const Snapshot &snapshot) {
  const auto [known, added] = studied_.try_emplace({snapshot.program.id, snapshot.kernel});
  if (added && !snapshot.kernel.empty()) {
    const Snapshot outline{.program = snapshot.program, .kernel = snapshot.kernel, .launch = snapshot.launch};
    known->second = reference().ask({.kind = Request::Kind::Parameters, .snapshot = outline}, seconds);
  }
  return known->second;
}

std::string failure_of(const Reply &reply) {
  if (reply.outcome == Reply::Outcome::Crashed) return fmt::format("crashes ({})", reply.text);
  return (reply.outcome == Reply::Outcome::TimedOut ? "comes to " : "fails: ") + reply.text;
}

Checker::Checker(Workshop &workshop, Depth depth) {
  static int count = 0;
  log_ = workshop.file("reports-") + std::to_string(++count);
  Choice choice = own_cpu();
  choice.environment["RUNNEL_CHECK"] = depth == Depth::StrayAccesses ? "memory,division" : "all,-transfers,-api,-leaks";
  if (depth == Depth::EvenEqualWrites) choice.environment["RUNNEL_CHECK"] += ",same-value";
  choice.environment["RUNNEL_CHECK_SUPPRESSIONS"] = ""; // What they hide could still be the cause.
  choice.environment["RUNNEL_CHECK_LOG"] = log_;
  worker_ = workshop.hire(choice, {.for_checker = true});
}

Checker::Outcome Checker::run(const Request &request, double seconds, Budget budget) {
  const Progress progress("Checking");
  bool is_spent = false;
  worker_->send(request);
  std::optional<double> used_before; // By earlier requests.
  Reply reply = worker_->receive(seconds, [&](double total) {
    if (!used_before) used_before = total;
    const double used = total - *used_before;
    return is_spent = used > budget.otherwise || (used > budget.once_it_has_an_error && read_log().errors);
  });
  Outcome outcome = read_log();
  outcome.was_stopped = is_spent;
  if (!reply.done() && !is_spent) outcome.failure = failure_of(reply);
  outcome.state = std::move(reply.state);
  return outcome;
}

Checker::Outcome Checker::read_log() const {
  Outcome outcome;
  std::ifstream log(log_);
  for (std::string line; std::getline(log, line);) {
    const auto report = nlohmann::json::parse(line, nullptr, false);
    if (!report.is_object() || !report.contains("text")) continue; // It counts the repeats of an earlier one.
    outcome.reports.push_back(printable(report.value("text", "")));
    outcome.errors += report.value("severity", "error") == "error";
  }
  return outcome;
}

} // namespace runnel::capture
