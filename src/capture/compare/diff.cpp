#include "capture/compare/search.h"
#include "capture/tools.h"
#include "support/log.h"
#include "support/system.h"
#include "support/text.h"

#include <sys/resource.h>

#include <algorithm>
#include <charconv>
#include <chrono>

namespace runnel::capture {
namespace {

constexpr size_t reports_shown = 5;
/// How many times slower than the comparison a whole run may be, under the checker too.
constexpr double whole_run_margin = 100;
/// Following each work-item makes kernels a hundred times slower. Launches that are not in question get this many
/// seconds of processor time for it, or this share of what the comparison took.
constexpr double least_checking_seconds = 5, checking_share = 0.25;

/// Of the replayers that have ended.
double processor_seconds() {
  rusage used{};
  getrusage(RUSAGE_CHILDREN, &used);
  return used.ru_utime.tv_sec + used.ru_stime.tv_sec;
}

struct Conclusion {
  Verdict verdict;
  std::string reason;
};

const char *title(Verdict verdict) {
  constexpr const char *titles[] = {"they agree", "rounding", "atomic order", "the driver", "your code", "cannot tell"};
  return titles[static_cast<size_t>(verdict)];
}

std::vector<Choice> choose_all(Workshop &workshop, std::vector<std::string> names) {
  if (names.empty()) names.emplace_back();
  std::vector<Choice> choices;
  choices.reserve(names.size());
  for (const std::string &name : names) choices.push_back(workshop.drivers.choose(name, workshop.survey.device));
  for (size_t side = 1; side < choices.size(); ++side)
    if (std::tie(choices[side].library, choices[side].device.id, choices[side].environment) ==
        std::tie(choices[0].library, choices[0].device.id, choices[0].environment))
      warn("'{}' and '{}' are the same device, which is compared with itself", names[0], names[side]);
  const std::vector<Choice> unnumbered = choices;
  for (size_t side = 0; side < choices.size(); ++side)
    if (std::ranges::count(unnumbered, unnumbered[side].label, &Choice::label) > 1)
      choices[side].label += fmt::format(" #{}", side + 1);
  if (choices.size() == 1) fmt::print("Recorded on {}\n", describe(workshop.survey.device));
  for (const Choice &choice : choices) fmt::print("Replaying on {}\n", describe(choice.device));
  std::fflush(stdout);
  return choices;
}

void print(const char *heading, const Incident &incident) {
  fmt::print("\n{}: {}\n{}", heading, incident.place, incident.finding.evidence);
  std::fflush(stdout);
}

void print(const Checker::Outcome &checked) {
  const size_t count = checked.reports.size();
  if (checked.quiet()) fmt::print("\nThe checker is quiet.\n");
  if (checked.was_stopped && !checked.errors)
    fmt::print(
        "To save time, it looked only for stray accesses in the later launches, but for one that is in question. "
        "--thorough checks them all in full.\n");
  if (!checked.failure.empty()) fmt::print("\nUnder the checker the replay {}\n", checked.failure);
  if (count) fmt::print("\nThe checker has {}:\n", counted(count, "report"));
  for (size_t i = 0; i < std::min(count, reports_shown); ++i)
    fmt::print("{}{}", checked.reports[i], checked.reports[i].ends_with('\n') ? "" : "\n");
  if (count > reports_shown) fmt::print("`runnel check` on the recording shows them all.\n");
}

class Diff {
public:
  explicit Diff(const DiffOptions &options)
      : workshop_(options.recording, options.timeout), survey_(workshop_.survey), options_(options),
        range_(LaunchRange::parse(options.launches)) {
    workshop_.tolerance = options.tolerance;
    require(options.launches.empty() || range_.first <= survey_.launches, bad_input,
            "there is no launch {}: the recording has {}", range_.first, survey_.launches);
  }

  int run() {
    if (!survey_.device.id) survey_.require_whole();
    choices_ = choose_all(workshop_, options_.devices);
    const auto started = std::chrono::steady_clock::now();
    found_ = compare_step_by_step(workshop_, choices_, range_, options_.thorough);
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started;
    whole_run_seconds_ = std::max(options_.timeout, timed_out() ? 0 : whole_run_margin * spent.count());
    checking_seconds_ =
        options_.thorough ? INFINITY : std::max(least_checking_seconds, checking_share * processor_seconds());
    if (found_.harmless) print("First difference", *found_.harmless);
    if (found_.harmless_count > 1) fmt::print("  Differences of this kind, in all: {}\n", found_.harmless_count);
    if (found_.excused_count)
      fmt::print("  Of those, {} passed as no larger than earlier ones. --thorough weighs each.\n",
                 found_.excused_count);
    if (found_.decisive) print_decisive();
    check();
    if (!found_.decisive && !found_.saw_atomic_order && checked_.quiet()) look_for_overlap_faults();
    if (!found_.decisive && !found_.harmless)
      fmt::print("\nNo difference{} in the results of {} and {}.\n",
                 found_.used_tolerance ? " beyond the tolerance" : "", counted(found_.launches_compared, "launch"),
                 counted(found_.reads_compared, "read"));
    if (found_.failures_on_all_sides)
      fmt::print("Builds and launches that fail on all sides, as they did when recorded: {}\n",
                 found_.failures_on_all_sides);
    print(checked_);
    auto [verdict, reason] = conclude();
    if (reason.starts_with("the ")) reason[0] = 'T';
    fmt::print("\nVerdict: {}. {}\n", title(verdict), reason);
    if (verdict == Verdict::Driver && found_.decisive->in_launch)
      fmt::print("`runnel extract --launch {}` writes a program to send to its vendor.\n", found_.decisive->launch);
    std::fflush(stdout);
    survey_.require_whole();
    return verdict != Verdict::Agree;
  }

private:
  bool timed_out() const {
    return found_.decisive && found_.decisive->finding.verdict == Verdict::CannotTell &&
           (found_.decisive->finding.standings.empty() ||
            std::ranges::count(found_.decisive->finding.standings, Standing::Failed));
  }

  void print_decisive() const { print(found_.harmless ? "A later difference" : "First difference", *found_.decisive); }

  Request up_to_difference() const {
    return {Request::Kind::PlayOverlapped, found_.decisive ? found_.decisive->launch : range_.last};
  }

  void check() {
    // Earlier launches gave this one the same inputs on all sides, so only their stray accesses can explain its
    // results.
    const bool skips_earlier = found_.decisive && found_.decisive->alone &&
                               (found_.decisive->finding.verdict == Verdict::Driver || range_.first > 1);
    if (!skips_earlier)
      checked_ = Checker(workshop_).run(up_to_difference(), whole_run_seconds_, {checking_seconds_, checking_seconds_});
    if (!skips_earlier && (!checked_.was_stopped || checked_.errors)) return;
    add(Checker(workshop_, Checker::Depth::StrayAccesses).run(up_to_difference(), whole_run_seconds_));
    if (found_.decisive && !timed_out()) check_difference_in_full();
  }

  /// However long it takes, as no driver is blamed without it.
  void check_difference_in_full() {
    if (checked_.errors || !checked_.failure.empty()) return;
    const auto &alone = found_.decisive->alone;
    add(Checker(workshop_).run(alone ? Request{.kind = Request::Kind::Run, .snapshot = *alone} : up_to_difference(),
                               whole_run_seconds_, {checking_seconds_, INFINITY}));
  }

  void add(const Checker::Outcome &more) {
    for (const std::string &report : more.reports)
      if (!std::ranges::count(checked_.reports, report)) checked_.reports.push_back(report);
    checked_.errors += more.errors;
    checked_.failure = more.failure;
  }

  void look_for_overlap_faults() {
    for (const Choice &choice : choices_) {
      found_.decisive = compare_with_overlap(workshop_, choice, range_.last, whole_run_seconds_);
      if (!found_.decisive) continue;
      print_decisive();
      if (checked_.was_stopped) check_difference_in_full();
      return;
    }
  }

  Conclusion conclude_from_difference(const Finding &finding) const {
    if (finding.verdict == Verdict::Driver && !checked_.quiet())
      return {Verdict::CannotTell,
              finding.reason + (checked_.failure.empty() ? " But what the checker warns of could cause that."
                                                         : " But the checker could not clear the program.")};
    return {finding.verdict, finding.reason};
  }

  /// The errors are not blamed for a difference that has a harmless cause.
  const char *reason_for_errors() const {
    if (found_.decisive) return "What the checker reports is undefined in OpenCL, so drivers may differ.";
    if (found_.harmless)
      return "The results differ only by rounding or the order of atomics this time, but what the checker reports is "
             "undefined in OpenCL.";
    return "The results agree this time, but what the checker reports is undefined in OpenCL.";
  }

  Conclusion conclude() const {
    if (!survey_.gaps.empty()) return {Verdict::CannotTell, fmt::format("The recording lacks {}.", survey_.gaps[0])};
    if (checked_.errors) return {Verdict::YourCode, reason_for_errors()};
    if (found_.decisive) return conclude_from_difference(found_.decisive->finding);
    if (survey_.fault())
      return {Verdict::CannotTell,
              fmt::format("The recorded program crashed ({}) and the replay does not. The fault may "
                          "lie in its host code, or in one of its last launches.",
                          signal_name(survey_.fault()))};
    if (found_.harmless) return conclude_from_difference(found_.harmless->finding);
    if (!checked_.reports.empty()) return {Verdict::YourCode, "The results agree, but the checker has warnings."};
    if (!checked_.failure.empty()) return {Verdict::CannotTell, "The results agree, but the checker did not finish."};
    if (survey_.cut_short) return {Verdict::CannotTell, "They agree for as far as the recording goes."};
    if (!found_.launches_compared && !found_.reads_compared)
      return {Verdict::CannotTell, "The recording has no results to compare."};
    return {Verdict::Agree, fmt::format("Every value{} is {}, and the checker is quiet.",
                                        options_.launches.empty() ? "" : " of those launches",
                                        found_.used_tolerance ? "within the tolerance" : "the same")};
  }

  Workshop workshop_;
  const Survey &survey_;
  const DiffOptions &options_;
  LaunchRange range_;
  std::vector<Choice> choices_;
  SearchResult found_;
  double whole_run_seconds_ = 0, checking_seconds_ = 0;
  Checker::Outcome checked_; ///< Up to the decisive difference: a fault in a later launch does not explain that.
};

} // namespace

LaunchRange LaunchRange::parse(const std::string &text) {
  LaunchRange range;
  const auto read = [](std::string_view digits, uint64_t &number) {
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return digits.empty() || (error == std::errc() && end == digits.end());
  };
  const std::string_view all = text;
  const bool is_read =
      read(all.substr(0, all.find('-')), range.first) && read(all.substr(all.find('-') + 1), range.last);
  require(is_read && range.first >= 1 && range.first <= range.last, bad_input,
          "'{}' is not a range of launches such as 7, 7-20 or 7-", text);
  return range;
}

int diff(const DiffOptions &options) { return Diff(options).run(); }

} // namespace runnel::capture
