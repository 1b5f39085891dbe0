#include "reduce/referee.h"

#include "capture/compare/punning.h"
#include "reduce/stop.h"

namespace runnel::reduce {
namespace {

using Outcome = Reply::Outcome;

/// Many edits make a loop endless, so a case gets only a few times what the best one took, and some seconds more.
constexpr double slowdown = 3, checker_grace = 0.1, hang_grace = 1, device_grace = 20;
/// A witness may be this many times as far from the reference as legal errors were seen to reach.
constexpr double witness_margin = 4;

Reply ask(Worker &worker, const Snapshot &snapshot, double seconds) {
  worker.send(request_for(snapshot));
  return worker.receive(seconds, [](double) { return is_asked_to_stop(); });
}

/// The workshop remembers a kernel's parameters by its program's id.
void name_by_contents(Program &program) {
  program.id = 0;
  for (const Unit &unit : program.units)
    program.id = hash64(unit.options, hash64(unit.files[0].text.bytes, program.id));
}

} // namespace

Request request_for(const Snapshot &snapshot) {
  return {.kind = snapshot.kernel.empty() ? Request::Kind::Build : Request::Kind::Run, .snapshot = snapshot};
}

bool weigh(Workshop &workshop, const Choice &choice, Case &tried) {
  if (tried.is_build()) return true;
  tried.finding = judge(workshop, tried.snapshot, {{choice.label, choice.is_runnel(), tried.reply}},
                        Traits::of(tried.snapshot), running_alone(workshop, tried.snapshot));
  tried.views = workshop.views(tried.snapshot);
  return !tried.finding.standings.empty();
}

Referee::Referee(Workshop &workshop, const Fault &fault, const Case &original) : workshop_(workshop), fault_(fault) {
  for (const Choice &witness : fault.witnesses) witnesses_.push_back(workshop.hire(witness));
  // Writes of one value to one place are harmless, but a vendor could call them a race. So none may creep in.
  if (!original.is_build() && !Checker(workshop, depth_).run(request_for(original.snapshot), workshop.seconds).quiet())
    depth_ = Checker::Depth::Everything;
  if (original.reply.outcome != Outcome::TimedOut) return;
  // What tells a hang from a slow start or a slow compiler.
  const Stopwatch stopwatch;
  const Program empty{.units = {{"", {{"", Data::of("kernel void empty(void) {}\n")}}}}};
  const Snapshot build{.program = original.is_build() ? empty : original.snapshot.program};
  if (ask(*workshop.hire(fault.device), build, workshop.seconds).done()) slowest_success_ = stopwatch.seconds();
}

std::optional<State> Referee::run_on_reference(const Snapshot &snapshot) {
  Reply reply = ask(workshop_.reference(), snapshot, workshop_.seconds);
  return reply.done() ? std::optional(std::move(reply.state)) : std::nullopt;
}

std::optional<State> Referee::clear(const Snapshot &snapshot, const Case &like) {
  if (like.is_build()) return run_on_reference(snapshot);
  if (may_pun_types(snapshot) && !may_pun_types(like.snapshot)) return std::nullopt;
  if (!checker_) checker_.emplace(workshop_, depth_);
  Checker::Outcome checked = checker_->run(request_for(snapshot), workshop_.seconds,
                                           {0, patience_ * (checker_grace + slowdown * like.checker_seconds)});
  if (checked.quiet() && !checked.was_stopped) return std::move(checked.state);
  checker_.reset(); // It would not report the same place again.
  return std::nullopt;
}

bool Referee::fails_alike(Case &tried, const Case &like, const State &checked) {
  const Outcome wanted = like.reply.outcome;
  const double limit = wanted == Outcome::TimedOut
                           ? patience_ * (hang_grace + slowdown * (slowest_success_ + tried.checker_seconds))
                           : device_grace + slowdown * like.device_seconds;
  const Stopwatch stopwatch;
  // A new process each time, as the standalone program will be: what an earlier case left could make or hide a fault.
  tried.reply = ask(*workshop_.hire(fault_.device), tried.snapshot, std::min(limit, workshop_.seconds));
  tried.device_seconds = stopwatch.seconds();
  if (tried.reply.done()) slowest_success_ = std::max(slowest_success_, tried.device_seconds);
  if (tried.reply.outcome != wanted || is_asked_to_stop()) return false;
  if (wanted == Outcome::Done) return tried.reply.state != checked;
  return wanted == Outcome::TimedOut || signal_of(tried.reply) == signal_of(like.reply);
}

bool Referee::is_right_on_witnesses(const Case &tried) {
  return std::ranges::all_of(witnesses_, [&](const auto &witness) {
    const Reply reply = ask(*witness, tried.snapshot, workshop_.seconds);
    for (size_t view = 0; reply.done() && view < tried.views.size(); ++view) {
      const Distance distance = measure(tried.views[view], tried.finding.reference, reply.state);
      if (distance.far && distance.largest > witness_margin * tried.finding.tolerances[view] &&
          !(Traits::of(tried.snapshot).atomics &&
            is_permutation(tried.views[view], tried.finding.reference, reply.state)))
        return false;
    }
    return reply.done() && (!tried.reply.done() || reply.state != tried.reply.state);
  });
}

std::optional<Case> Referee::test(Snapshot snapshot, const Case &like) {
  name_by_contents(snapshot.program);
  Case tried{std::move(snapshot)};
  // The checker goes first, so that no driver ever runs a kernel that strays or never ends.
  const Stopwatch stopwatch;
  const std::optional<State> checked = clear(tried.snapshot, like);
  tried.checker_seconds = stopwatch.seconds();
  if (!checked || !fails_alike(tried, like, *checked) || !weigh(workshop_, fault_.device, tried)) return std::nullopt;
  if (tried.reply.done() && tried.finding.standings[0] < like.finding.standings[0]) return std::nullopt;
  return is_right_on_witnesses(tried) ? std::optional(std::move(tried)) : std::nullopt;
}

std::optional<Case> Referee::test_again(const Case &again) {
  patience_ = 10;
  return test(again.snapshot, again);
}

} // namespace runnel::reduce
