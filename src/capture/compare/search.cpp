#include "capture/compare/search.h"

#include "capture/compare/device_macros.h"
#include "capture/compare/punning.h"
#include "capture/replay/progress.h"
#include "support/system.h"
#include "support/text.h"

#include <algorithm>
#include <chrono>

namespace runnel::capture {
namespace {

using Kind = Request::Kind;
using Clock = std::chrono::steady_clock;

/// Once the reference has had this long, and as long as the devices, a kernel's differences pass without it if they are
/// at most this many times as large and as many as those that it has already found harmless.
constexpr std::chrono::seconds least_weighing_time(5);
constexpr double likeness = 4;

class Search {
public:
  Search(Workshop &workshop, const std::vector<Choice> &choices, LaunchRange range, bool thorough)
      : workshop_(workshop), choices_(choices), range_(range), thorough_(thorough),
        beside_recording_(choices.size() == 1) {
    reuse_large_blocks();
    workshop.follows_recording = beside_recording_;
    for (const Choice &choice : choices)
      workers_.push_back(workshop.hire(choice, {.follows_recording = beside_recording_}));
  }

  SearchResult run() {
    const Progress progress("Comparing", workshop_.survey.launches);
    while (!result_.decisive && advance() && step_.launch <= range_.last) {
      const bool in_range = range_.first == 1 || step_.launch >= range_.first;
      const bool all_done = std::ranges::all_of(replies_, &Reply::done);
      const bool on_request = step_.kind == Step::Kind::Build || step_.kind == Step::Kind::Refusal;
      const bool has_drifted = in_range && range_.first > 1 && all_done && !std::exchange(has_entered_range_, true);
      if (has_drifted)
        share_all_memory();
      else if (on_request && all_done && in_range)
        attempt();
      else if (!all_done || (in_range && !all_agree() && !passes_as_before()))
        examine();
      regrouped_ = std::ranges::any_of(replies_, [](const Reply &reply) { return reply.step.regroups; });
      const bool seen = !beside_recording_ || step_.recorded != Step::Recorded::Absent;
      if (step_.kind == Step::Kind::ReadBack) result_.reads_compared += seen && in_range;
      if (step_.kind != Step::Kind::Outputs) continue;
      progress.reach(step_.launch);
      result_.launches_compared += seen && in_range;
      if (!seen && !first_unseen_) first_unseen_ = step_.launch;
    }
    return std::move(result_);
  }

private:
  /// Is false at the end.
  bool advance() {
    const Request request{Kind::StepTo, step_.index + 1};
    for (const auto &worker : workers_) worker->send(request);
    replies_.clear();
    for (const auto &worker : workers_) replies_.push_back(worker->receive(workshop_.seconds));
    const auto survivor = std::ranges::find_if(replies_, &Reply::done);
    if (survivor != replies_.end())
      step_ = survivor->step;
    else
      step_ = {step_.kind == Step::Kind::Inputs ? Step::Kind::Outputs : Step::Kind::End, request.number, step_.launch,
               step_.kernel};
    return step_.kind != Step::Kind::End || !std::ranges::all_of(replies_, &Reply::done);
  }

  bool recorded_run_crashed_here() const {
    return beside_recording_ && step_.kind == Step::Kind::Outputs && workshop_.survey.fault() &&
           step_.launch == workshop_.survey.unfinished_launch;
  }

  bool all_agree() const {
    return step_.recorded != Step::Recorded::Different && !recorded_run_crashed_here() &&
           std::ranges::all_of(replies_,
                               [&](auto &reply) { return reply.done() && reply.step.digest == step_.digest; });
  }

  Reply ask(Worker &worker, const Request &request) const { return worker.ask(request, workshop_.seconds); }

  /// The other sides take the first's contents of these roots, or of the step's.
  void spread(std::vector<Id> roots, State state) const {
    const Request request{.kind = Kind::Adopt, .snapshot = {.roots = std::move(roots)}, .state = std::move(state)};
    for (size_t side = 1; side < workers_.size(); ++side) ask(*workers_[side], request);
  }

  void share_all_memory() const {
    if (beside_recording_) return;
    const Reply all = ask(*workers_[0], {Kind::AllRoots});
    for (const Id root : all.snapshot.roots)
      spread({root}, ask(*workers_[0], {.kind = Kind::Observe, .snapshot = {.roots = {root}}}).state);
  }

  bool is_in_a_hurry() const {
    return !thorough_ && weighing_time_ > least_weighing_time && 2 * weighing_time_ > Clock::now() - started_;
  }

  /// The quick way with a kernel that has differed harmlessly before. It fetches only the memory that differs.
  bool passes_as_before() {
    if (beside_recording_ || step_.kind != Step::Kind::Outputs || precedents_.empty()) return false;
    const Snapshot outline = ask(*workers_[0], {Kind::Outline}).snapshot;
    const auto precedent = precedents_.find({outline.program.id, outline.kernel});
    if (precedent == precedents_.end()) return false;
    Request request{Kind::Observe};
    std::vector<View> views;
    const std::vector<View> all_views = workshop_.views(outline);
    for (size_t root = 0; root < outline.roots.size(); ++root) {
      const auto is_same = [&](const Reply &reply) { return reply.step.digests.at(root) == step_.digests.at(root); };
      if (std::ranges::all_of(replies_, is_same)) continue;
      for (const View &view : all_views)
        if (view.root == root) views.emplace_back(view).root = request.snapshot.roots.size();
      request.snapshot.roots.push_back(outline.roots[root]);
    }
    for (const auto &worker : workers_) worker->send(request);
    std::vector<Reply> sides;
    sides.reserve(workers_.size());
    for (const auto &worker : workers_) sides.push_back(worker->receive(workshop_.seconds));
    if (!std::ranges::all_of(sides, &Reply::done)) return false;
    bool differs = false, is_far = false;
    for (const View &view : views) {
      const Distance &before = precedent->second[view.title];
      for (size_t side = 1; side < sides.size(); ++side) {
        const Distance now = measure(view, sides[0].state, sides[side].state);
        if (now.far &&
            !(is_in_a_hurry() && now.largest <= likeness * before.largest && now.far <= likeness * before.far))
          return false;
        differs |= now.differing > 0;
        is_far |= now.far > 0;
      }
    }
    if (differs && !result_.harmless) return false;
    result_.harmless_count += differs;
    result_.excused_count += is_far;
    spread(std::move(request.snapshot.roots), std::move(sides[0].state));
    return true;
  }

  void note_precedent(const Snapshot &snapshot, const std::vector<Opinion> &opinions) {
    auto &precedent = precedents_[{snapshot.program.id, snapshot.kernel}];
    for (const View &view : workshop_.views(snapshot)) {
      Distance &most = precedent[view.title];
      for (size_t side = 1; side < opinions.size(); ++side) {
        const Distance now = measure(view, opinions[0].reply.state, opinions[side].reply.state);
        most.largest = std::max(most.largest, now.largest);
        most.far = std::max(most.far, now.far);
      }
    }
  }

  /// A reference that has fallen behind gets the time of all the launches that it has to make up.
  Reply catch_up_and_ask(Worker &worker, uint64_t index, Kind kind, double seconds = INFINITY) const {
    Reply reply = worker.ask({Kind::StepTo, index}, std::min(seconds, workshop_.seconds * (step_.launch + 1)));
    return reply.done() ? ask(worker, {kind}) : reply;
  }

  Snapshot describe() const {
    for (size_t side = 0; side < workers_.size(); ++side)
      if (replies_[side].done()) return ask(*workers_[side], {Kind::Describe}).snapshot;
    const uint64_t before = step_.index - (step_.kind == Step::Kind::Outputs);
    return catch_up_and_ask(workshop_.reference(), before, Kind::Describe).snapshot;
  }

  Opinion recorded_run() const {
    const std::string &platform = workshop_.survey.device.platform;
    return {"the recorded run on " + printable_name(platform), platform == "Runnel"};
  }

  Opinion recorded_attempt() const {
    const Survey &survey = workshop_.survey;
    Opinion recorded = recorded_run();
    if (step_.kind == Step::Kind::Build && !survey.failed_builds.contains(step_.program)) return recorded;
    const auto status =
        step_.kind == Step::Kind::Build ? survey.failed_builds.at(step_.program) : survey.refused.at(step_.launch);
    if (status) recorded.reply = {Reply::Outcome::Failed, fmt::format("error {}", *status)};
    if (!status && survey.fault()) recorded.reply = {Reply::Outcome::Crashed, signal_name(survey.fault())};
    return recorded;
  }

  /// All sides should take a program or a launch, or else all refuse it as the recorded driver did.
  void attempt() {
    std::vector<Opinion> opinions{recorded_attempt()};
    const bool was_refused = opinions[0].reply.outcome == Reply::Outcome::Failed;
    if (!beside_recording_) opinions.clear();
    for (const auto &worker : workers_) worker->send({Kind::Attempt});
    for (size_t side = 0; side < workers_.size(); ++side)
      opinions.push_back({choices_[side].label, false, workers_[side]->receive(workshop_.seconds)});
    const auto count = [&](Reply::Outcome outcome) -> size_t {
      return std::ranges::count(opinions, outcome, [](const Opinion &opinion) { return opinion.reply.outcome; });
    };
    const bool all_refuse = was_refused && count(Reply::Outcome::Failed) == opinions.size();
    result_.failures_on_all_sides += all_refuse;
    if (all_refuse || count(Reply::Outcome::Done) == opinions.size()) return;
    const bool is_build = step_.kind == Step::Kind::Build;
    result_.decisive = {step_.launch, place({}), false, judge_attempt(opinions, is_build), {}, step_.program};
  }

  std::vector<Opinion> gather_opinions() const {
    std::vector<Opinion> opinions;
    opinions.reserve(workers_.size() + 1);
    for (size_t side = 0; side < workers_.size(); ++side)
      opinions.push_back({choices_[side].label, choices_[side].is_runnel(),
                          replies_[side].done() ? ask(*workers_[side], {Kind::Observe}) : replies_[side]});
    const Survey &survey = workshop_.survey;
    Opinion recorded = recorded_run();
    if (recorded_run_crashed_here())
      recorded.reply = {Reply::Outcome::Crashed, signal_name(survey.fault())};
    else if (step_.recorded == Step::Recorded::Different)
      recorded.reply = ask(*workers_[0], {Kind::ObserveRecorded});
    else
      return opinions;
    opinions.insert(opinions.begin(), std::move(recorded));
    return opinions;
  }

  std::string place(const Snapshot &snapshot) const {
    std::string launch = launch_name(step_.launch, step_.kernel);
    const std::string unseen = fmt::format("\n  It arose in one of launches {} to {}, whose results were not recorded. "
                                           "Two --on devices, or `record --results all`, would show which.",
                                           first_unseen_, step_.launch);
    switch (step_.kind) {
    case Step::Kind::Build: return step_.launch ? "a build after " + launch : "a build before the first launch";
    case Step::Kind::Refusal: return launch;
    case Step::Kind::Inputs: return "the transfers before " + launch;
    case Step::Kind::Outputs: return launch + (first_unseen_ ? unseen : "");
    case Step::Kind::ReadBack:
      return fmt::format("a read of {}{}",
                         snapshot.number ? "memory last used by " + launch_name(snapshot.number, snapshot.kernel)
                                         : "memory that no launch has written",
                         first_unseen_ ? unseen : "");
    default: return step_.launch ? "the commands after " + launch : "the commands before any launch";
    }
  }

  Consult replaying_to_here(const Snapshot &snapshot) const {
    return [&](const Variant &variant, double seconds) {
      const double limit = seconds == workshop_.seconds ? INFINITY : seconds;
      Reply reply = catch_up_and_ask(workshop_.reference(variant), step_.index, Kind::Observe, limit);
      if (reply.done() && reply.state.size() != snapshot.roots.size())
        reply = {Reply::Outcome::Failed, "it is out of step"};
      return reply;
    };
  }

  /// Nothing for a recorded run whose driver is not at hand.
  std::optional<Choice> device_of(size_t opinion, const Finding &finding) {
    const bool has_recorded = finding.standings.size() > workers_.size();
    if (!has_recorded || opinion > 0) return choices_[opinion - has_recorded];
    const Choice choice = workshop_.drivers.choose("", workshop_.survey.device);
    return choice.device.platform == workshop_.survey.device.platform ? std::optional(choice) : std::nullopt;
  }

  /// Only an optimiser makes use of the rule against type punning, so a driver that is wrong without it is wrong.
  bool is_wrong_unoptimised(const Snapshot &snapshot, const Choice &choice, const Traits &traits,
                            const Consult &consult) {
    Request request{.kind = Kind::Run, .snapshot = snapshot};
    for (Unit &unit : request.snapshot.program.units) unit.options += " -cl-opt-disable";
    const Opinion plain{choice.label, choice.is_runnel(), ask(*workshop_.hire(choice), request)};
    return judge(workshop_, snapshot, {plain}, traits, consult).verdict == Verdict::Driver;
  }

  /// Whether the reference gives other results once its macros are like those of the accused opinion's device.
  bool is_another_program(const Snapshot &snapshot, size_t accused, const Finding &finding, const Consult &consult) {
    const std::vector<std::string> macros = device_macros_in(snapshot.program);
    if (macros.empty()) return false;
    const std::optional<Choice> choice = device_of(accused, finding);
    // Of a driver that is not at hand, only the language's version is known, as the options name that.
    if (!choice) return macros != std::vector<std::string>{"__OPENCL_C_VERSION__"};
    const auto theirs = definitions_on(*workshop_.hire(*choice), snapshot.program, macros, workshop_.seconds);
    if (theirs == definitions_on(workshop_.reference(), snapshot.program, macros, workshop_.seconds)) return false;
    return !theirs || consult({*theirs}, workshop_.seconds).state != finding.reference;
  }

  Finding weigh(const Snapshot &snapshot, const std::vector<Opinion> &opinions, const Traits &traits, bool runs_alone) {
    const Clock::time_point started = Clock::now();
    const Consult consult = runs_alone ? running_alone(workshop_, snapshot) : replaying_to_here(snapshot);
    Finding finding = judge(workshop_, snapshot, opinions, traits, consult);
    const size_t accused = std::ranges::find_if(finding.standings,
                                                [](Standing standing) {
                                                  return standing == Standing::Alone || standing == Standing::Crashed;
                                                }) -
                           finding.standings.begin();
    if (finding.verdict == Verdict::Driver && is_another_program(snapshot, accused, finding, consult))
      finding = {
          Verdict::CannotTell, finding.evidence,
          "The source depends on macros that drivers define differently, so it is not the same program on each."};
    if (finding.verdict == Verdict::Driver && may_pun_types(snapshot)) {
      const std::optional<Choice> choice = runs_alone ? device_of(accused, finding) : std::nullopt;
      if (!choice || !is_wrong_unoptimised(snapshot, *choice, traits, consult))
        finding = {Verdict::CannotTell, finding.evidence,
                   fmt::format("The kernel may access one object through pointers to different types, which is "
                               "undefined and which an optimiser may rely on. The launch {} with -cl-opt-disable on "
                               "the driver that differs.",
                               choice ? "is not shown to be wrong" : "could not be run alone")};
    }
    weighing_time_ += Clock::now() - started;
    return finding;
  }

  const Traits &traits_of_recording() {
    if (!traits_) traits_ = Traits::of_recording(workshop_.survey.path);
    return *traits_;
  }

  void examine() {
    Snapshot snapshot = describe();
    std::vector<Opinion> opinions = gather_opinions();
    Incident incident{step_.launch, place(snapshot), step_.kind == Step::Kind::Outputs && !first_unseen_};
    const bool runs_alone = incident.in_launch && snapshot.number && !workshop_.has_variables(snapshot);
    const Traits traits = runs_alone ? Traits::of(snapshot) : traits_of_recording();
    Finding &finding = incident.finding = weigh(snapshot, opinions, traits, runs_alone);
    const auto like_first = [&](const Opinion &opinion) { return opinion.reply.state == opinions[0].reply.state; };
    if (finding.verdict == Verdict::Agree && step_.kind == Step::Kind::ReadBack &&
        std::ranges::all_of(opinions, like_first))
      finding = {Verdict::CannotTell, "", "The read gives other bytes on one side, although the memory is the same."};
    if (finding.verdict == Verdict::Driver && regrouped_)
      finding = {Verdict::CannotTell, finding.evidence,
                 "The recorded groups are too large for a device, which chose its own."};
    if (!finding.is_harmless()) {
      // The recorded run may have had other inputs, through a race between its commands.
      const bool doubts_recorded =
          opinions.size() > workers_.size() && !finding.standings.empty() && finding.standings[0] > Standing::Reordered;
      if (runs_alone && !doubts_recorded) incident.alone = std::move(snapshot);
      result_.decisive = std::move(incident);
      return;
    }
    if (incident.in_launch) note_precedent(snapshot, opinions);
    spread({}, std::move(opinions[0].reply.state));
    if (finding.verdict == Verdict::Agree) {
      const bool is_tolerant = workshop_.tolerance.relative > 0 || workshop_.tolerance.absolute > 0;
      result_.used_tolerance |= is_tolerant;
      result_.saw_atomic_order |= is_tolerant && traits.atomics;
      return;
    }
    ++result_.harmless_count;
    result_.saw_atomic_order |= finding.verdict == Verdict::AtomicOrder;
    if (!result_.harmless) result_.harmless = std::move(incident);
  }

  Workshop &workshop_;
  const std::vector<Choice> &choices_;
  LaunchRange range_;
  bool thorough_, beside_recording_, has_entered_range_ = false;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<Reply> replies_;
  Step step_;
  uint64_t first_unseen_ = 0; ///< The first launch whose results the recording lacks.
  bool regrouped_ = false;    ///< On some side, in the launch that is running.
  std::optional<Traits> traits_;
  /// For each kernel and view, the most that has been found harmless.
  std::map<std::pair<Id, std::string>, std::map<std::string, Distance>> precedents_;
  Clock::time_point started_ = Clock::now();
  Clock::duration weighing_time_{};
  SearchResult result_;
};

} // namespace

SearchResult compare_step_by_step(Workshop &workshop, const std::vector<Choice> &choices, LaunchRange range,
                                  bool thorough) {
  return Search(workshop, choices, range, thorough).run();
}

std::string launch_name(uint64_t launch, const std::string &kernel) {
  return fmt::format("launch {}, kernel {}", launch, printable_name(kernel));
}

} // namespace runnel::capture
