#include "capture/compare/judge.h"

#include "support/text.h"

#include <algorithm>
#include <chrono>
#include <span>

namespace runnel::capture {
namespace {

/// Another order of work-items is one sample of what is legal. A driver may go this many times as far, in this many
/// times as many values.
constexpr double reach_margin = 8, count_margin = 4;
/// Beyond this many times as far, a difference is not in doubt.
constexpr double doubt_margin = 1000;
/// For sums whose order is up to atomics.
constexpr uint64_t reordered_ulps = 1024;

std::string ulps_text(uint64_t ulps) { return counted(ulps, "ulp"); }

std::string join(const std::vector<std::string> &names) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  return text;
}

/// The view and the opinion that differ first from the first opinion, where a far difference goes before a near one.
struct Worst {
  const View *view = nullptr;
  Distance distance;
  uint64_t most_ulps = 0;
};

Worst find_worst(std::span<const View> views, const std::vector<const Opinion *> &opinions) {
  Worst worst;
  for (const View &view : views) {
    for (size_t other = 1; other < opinions.size(); ++other) {
      const Distance distance = measure(view, opinions[0]->reply.state, opinions[other]->reply.state);
      worst.most_ulps = std::max(worst.most_ulps, distance.most_ulps);
      if ((distance.differing && !worst.view) || (distance.far && !worst.distance.far))
        std::tie(worst.view, worst.distance) = std::pair(&view, distance);
    }
  }
  return worst;
}

/// How far other orders of work-items move one view.
struct Disorder {
  Distance reversed;
  bool permutes = false;
  double reach = 0; ///< In lock step too, which shows a need for doubt, but may itself be at fault.
};

class Panel {
public:
  Panel(const std::vector<View> &views, const State &reference, const Traits &traits, const Consult &consult,
        double reference_seconds, double seconds)
      : views_(views), reference_(reference), traits_(traits), consult_(consult), seconds_(seconds),
        legal_error_(views, reference, traits, consult, reference_seconds) {}

  Standing standing(const Reply &reply) {
    if (!reply.done()) return reply.outcome == Reply::Outcome::Crashed ? Standing::Crashed : Standing::Failed;
    Standing worst = Standing::Same;
    for (size_t view = 0; view < views_.size(); ++view) worst = std::max(worst, standing(view, reply.state));
    return worst;
  }

  /// A value that is beyond its legal error. Others may differ before it.
  std::optional<WrongValue> wrong_value;

  double tolerance(size_t view) {
    return std::max(legal_error_.largest(view), reach_margin * disorder(view).reversed.largest_of_all);
  }

private:
  const Disorder &disorder(size_t view) {
    if (!disorders_.empty()) return disorders_[view];
    disorders_.resize(views_.size());
    if (!traits_.atomics || traits_.collectives) return disorders_[view];
    const Reply reversed = consult_(reversed_order(), seconds_), together = consult_({.in_lock_step = true}, seconds_);
    is_order_tested_ = reversed.done() && together.done();
    for (size_t index = 0; index < views_.size() && is_order_tested_; ++index) {
      Disorder &found = disorders_[index];
      found.reversed = measure(views_[index], reference_, reversed.state);
      found.permutes = found.reversed.differing && is_permutation(views_[index], reference_, reversed.state);
      found.reach =
          std::max(found.reversed.largest_of_all, measure(views_[index], reference_, together.state).largest_of_all);
    }
    return disorders_[view];
  }

  Standing standing(size_t index, const State &state) {
    const View &view = views_[index];
    const Distance distance = measure(view, reference_, state);
    if (!distance.differing) return Standing::Same;
    const auto &[reversed, permutes, reach] = disorder(index);
    const bool reorders = reversed.differing, untested = traits_.atomics && !is_order_tested_;
    if (!distance.far) return reorders ? Standing::Reordered : Standing::Near;
    if ((reorders || untested) && is_permutation(view, reference_, state)) return Standing::Reordered;
    if (permutes) return Standing::Unsure;
    if (reorders && distance.only_reals && distance.most_ulps <= reordered_ulps) return Standing::Reordered;
    if (distance.largest <= reach_margin * reversed.largest_of_all &&
        distance.far <= count_margin * (reversed.differing + 1))
      return Standing::Reordered;
    const LegalError::Fit fit = legal_error_.fit(index, state);
    if (fit == LegalError::Fit::Within) return reorders ? Standing::Reordered : Standing::Rounding;
    const bool is_open = untested || !traits_.open_choice.empty() || distance.largest <= doubt_margin * reach;
    if (is_open || fit == LegalError::Fit::Doubtful) return Standing::Unsure;
    if (!wrong_value) wrong_value = {index, legal_error_.first_excess(index, state).value_or(distance.first)};
    return Standing::Alone;
  }

  const std::vector<View> &views_;
  const State &reference_;
  const Traits &traits_;
  const Consult &consult_;
  double seconds_;
  LegalError legal_error_;
  std::vector<Disorder> disorders_;
  bool is_order_tested_ = false;
};

class Ruling {
public:
  Ruling(const std::vector<Opinion> &opinions, const Traits &traits, Finding &finding)
      : opinions_(opinions), traits_(traits), finding_(finding) {}

  void decide(const Worst &worst) {
    const auto crashed = labels(Standing::Crashed, Standing::Crashed), alone = labels(Standing::Alone, Standing::Alone);
    const auto backers = labels(Standing::Same, Standing::Reordered),
               failed = labels(Standing::Failed, Standing::Failed);
    if (!crashed.empty())
      return rule(Verdict::Driver,
                  fmt::format("{} crash{} on work that {} complete{}.", join(crashed), crashed.size() == 1 ? "es" : "",
                              with_reference(backers), backers.empty() ? "s" : ""));
    if (!alone.empty()) return blame(alone, backers);
    if (!failed.empty())
      return rule(Verdict::CannotTell,
                  join(failed) + " gives no result to compare, which may be a limit of the device.");
    if (has(Standing::Unsure))
      return rule(Verdict::CannotTell,
                  fmt::format("These results may depend on {}, which OpenCL leaves to the driver. "
                              "That could cause the difference, but the scalar reference does not show that it has.",
                              suspect()));
    const std::string distance = worst.most_ulps ? ", by at most " + ulps_text(worst.most_ulps) : "";
    if (has(Standing::Reordered))
      return rule(Verdict::AtomicOrder,
                  fmt::format("The results differ{}. The kernel uses atomics, whose order OpenCL leaves open, and "
                              "another order of work-items explains such a difference.",
                              distance));
    rule(Verdict::Rounding,
         fmt::format("The results differ{}. Drivers may fuse a multiply and an add, and their "
                     "built-in functions may be a few ulps apart.{}",
                     distance,
                     has(Standing::Rounding) ? " On the scalar reference, such changes alone "
                                               "move these results about as far, or else what OpenCL leaves open in "
                                               "padding and in the sign of a zero does."
                                             : ""));
  }

private:
  void rule(Verdict verdict, std::string reason) {
    finding_.verdict = verdict;
    finding_.reason = std::move(reason);
  }
  std::string suspect() const {
    if (!traits_.open_choice.empty()) return traits_.open_choice;
    return traits_.atomics ? "rounding or the order of atomics" : "rounding";
  }
  bool has(Standing standing) const { return std::ranges::count(finding_.standings, standing); }
  std::vector<std::string> labels(Standing from, Standing to) const {
    std::vector<std::string> found;
    for (size_t i = 0; i < opinions_.size(); ++i)
      if (finding_.standings[i] >= from && finding_.standings[i] <= to) found.push_back(opinions_[i].label);
    return found;
  }
  static std::string with_reference(std::vector<std::string> names) {
    if (!std::ranges::count(names, scalar_reference().label)) names.push_back(scalar_reference().label);
    return join(names);
  }

  void blame(const std::vector<std::string> &alone, const std::vector<std::string> &backers) {
    if (alone.size() > 1 || (backers.empty() && opinions_.size() > 1))
      return rule(Verdict::CannotTell, fmt::format("No single driver stands alone: {} {} from the scalar reference.",
                                                   join(alone), alone.size() > 1 ? "all differ" : "differs"));
    bool independent = false;
    for (size_t i = 0; i < opinions_.size(); ++i)
      independent |= !opinions_[i].is_runnel && finding_.standings[i] != Standing::Alone;
    const auto outlier = std::ranges::find(finding_.standings, Standing::Alone) - finding_.standings.begin();
    independent |= opinions_[outlier].is_runnel;
    rule(Verdict::Driver, fmt::format("{} stands alone against {}, and no change of rounding or order explains it.{}",
                                      alone[0], with_reference(backers),
                                      independent ? ""
                                                  : " The reference is Runnel's too, so a third driver would "
                                                    "make the case stronger."));
  }

  const std::vector<Opinion> &opinions_;
  const Traits &traits_;
  Finding &finding_;
};

std::vector<const Opinion *> finished(std::vector<const Opinion *> opinions) {
  std::erase_if(opinions, [](const Opinion *opinion) { return !opinion->reply.done(); });
  return opinions;
}

} // namespace

std::string show_difference(const std::vector<View> &views, const std::vector<const Opinion *> &opinions,
                            std::optional<WrongValue> wrong) {
  std::string text;
  for (const Opinion *opinion : opinions)
    if (!opinion->reply.done()) text += fmt::format("  {} {}\n", opinion->label, failure_of(opinion->reply));
  const std::vector<const Opinion *> shown = finished(opinions);
  auto [view, distance, most_ulps] = find_worst(wrong ? std::span(views).subspan(wrong->view, 1) : views, shown);
  if (!view) return text;
  if (wrong) distance.first = wrong->place;
  text += fmt::format("  {}, {}:\n", view->title, name_of(*view, distance.first));
  size_t width = 0;
  for (const Opinion *opinion : shown) width = std::max(width, opinion->label.size());
  for (const Opinion *opinion : shown) {
    const uint64_t ulps = ulps_at(*view, distance.first, shown[0]->reply.state, opinion->reply.state).value_or(0);
    text +=
        fmt::format("    {:<{}}  {}{}\n", opinion->label, width, value_at(*view, distance.first, opinion->reply.state),
                    ulps ? fmt::format("  ({} from the first)", ulps_text(ulps)) : "");
  }
  return text + fmt::format("  {} of its {} values differ{}{}\n", distance.differing, distance.values,
                            distance.differing == 1 ? "s" : "",
                            distance.most_ulps ? ", by at most " + ulps_text(distance.most_ulps) : "");
}

Finding judge_attempt(const std::vector<Opinion> &opinions, bool is_build) {
  Finding finding{Verdict::CannotTell};
  std::vector<std::string> crashed, failed;
  for (const auto &[label, is_runnel, reply] : opinions) {
    finding.evidence += fmt::format("  {} {}\n", label,
                                    !reply.done() ? failure_of(reply)
                                    : is_build    ? "builds it"
                                                  : "runs it");
    if (!reply.done()) (reply.outcome == Reply::Outcome::Crashed ? crashed : failed).push_back(label);
  }
  if (is_build && !crashed.empty()) {
    finding.verdict = Verdict::Driver;
    finding.reason = fmt::format("No source should crash a compiler, and this one crashes that of {}.", join(crashed));
  } else {
    finding.reason = fmt::format("The {} fails on {}. That may be a limit of the device, a fault of its driver, or a "
                                 "mistake that another driver lets pass.",
                                 is_build ? "build" : "launch", join(failed.empty() ? crashed : failed));
  }
  return finding;
}

Consult running_alone(Workshop &workshop, const Snapshot &snapshot) {
  return [&](const Variant &variant, double seconds) {
    Request request{.kind = Request::Kind::Run, .snapshot = snapshot};
    variant.apply_to(request.snapshot);
    return workshop.reference({.in_lock_step = variant.in_lock_step}).ask(request, std::min(seconds, workshop.seconds));
  };
}

Finding judge(Workshop &workshop, const Snapshot &snapshot, const std::vector<Opinion> &opinions, const Traits &traits,
              const Consult &consult) {
  const std::vector<View> views = workshop.views(snapshot);
  std::vector<const Opinion *> all;
  all.reserve(opinions.size() + 1);
  for (const Opinion &opinion : opinions) all.push_back(&opinion);
  Finding finding;
  Ruling ruling(opinions, traits, finding);
  const Worst worst = find_worst(views, finished(all));
  if (opinions.size() > 1 && finished(all).size() == all.size()) {
    if (!worst.view) return finding;
    if (!worst.distance.far && !traits.atomics) {
      finding.standings.assign(opinions.size(), Standing::Near);
      finding.evidence = show_difference(views, all);
      ruling.decide(worst);
      return finding;
    }
  }

  const auto started = std::chrono::steady_clock::now();
  Opinion reference{scalar_reference().label, true, consult({}, workshop.seconds)};
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - started;
  if (!std::ranges::count(opinions, reference.label, &Opinion::label)) all.push_back(&reference);
  finding.evidence = show_difference(views, all);
  if (!reference.reply.done()) {
    finding.verdict = Verdict::CannotTell;
    finding.reason = "The scalar reference gives no result to compare with.";
    return finding;
  }
  Panel panel(views, reference.reply.state, traits, consult, spent.count(), workshop.seconds);
  for (const Opinion &opinion : opinions) finding.standings.push_back(panel.standing(opinion.reply));
  finding.wrong_value = panel.wrong_value;
  if (panel.wrong_value) finding.evidence = show_difference(views, all, panel.wrong_value);
  if (opinions.size() == 1)
    for (size_t view = 0; view < views.size(); ++view) finding.tolerances.push_back(panel.tolerance(view));
  if (opinions.size() > 1 || finding.standings[0] != Standing::Same) ruling.decide(worst);
  finding.reference = std::move(reference.reply.state);
  return finding;
}

} // namespace runnel::capture
