#pragma once

#include "jit/core_share.h"
#include "jit/job.h"
#include "jit/specialise.h"
#include "jit/trial.h"
#include "jit/winners.h"
#include "protocol/fallback.h"
#include "runtime/background.h"
#include "support/invariant.h"
#include "support/log.h"

#include <bit>
#include <list>

namespace runnel::jit {

/// A kernel's code on one device, for one set of facts.
template <class Variant>
concept DeviceVariant =
    requires(Variant variant, typename Variant::Facts facts, typename Variant::Request::Reply reply) {
      Variant(variant.source(), facts);
      { variant.request() } -> std::same_as<typename Variant::Request>; // It may outlive the kernel.
      variant.load(reply, std::chrono::nanoseconds());                  // With how long the reply took.
      variant.compile_nanoseconds();
      variant.is_settled();      // Hot code is unlikely to be much faster.
      variant.attempts();        // A bit for each departure from it that might be. An attempt is a set of those.
      Variant::open_libraries(); // Those that load() may need, as exit() must wait for a load before it ends them.
      Variant::fallbacks;
      Variant::uses_host_cores; // If not, a compile in the background takes nothing from its launches.
      Variant::trusts_hot_code; // If so, it needs no trial against first code.
      keep_common(facts, facts);
      Variant::hot_facts(facts, 0U);
      Variant::describe_hot(facts);
    };

template <class Launch, class Facts>
concept DeviceLaunch = requires(const Launch launch, Facts facts, std::span<const Facts> earlier) {
  launch.fits(facts); // Whether code for these facts gives it the right results.
  launch.kind();      // Launches of different kinds want different hot code, even if they fit the same.
  launch.signature();
  launch.items();
  { launch.facts() } -> std::same_as<Facts>;
  { launch.general_facts(earlier) } -> std::same_as<Facts>;
};

/// Which code a kernel's launches get, on any device.
///
/// - The *first* code is general, and a launch waits for it. If the compiler fails, it steps down.
/// - Once that has run for a third of its compile time, *hot* code is made in the background, for all that the launches
///   have had in common. While the kernel goes on running, so are the other *attempts* that the compiler suggests.
/// - New code must win a trial. The winner is stored, and the next process starts on it.
/// - If two processes have ended before the hot code came, the third waits for it.
template <DeviceVariant Variant, DeviceLaunch<typename Variant::Facts> Launch> class Policy {
public:
  using Facts = Variant::Facts;

  struct Choice {
    Variant &variant;
    /// Null, or where to add the launch's time, summed over its threads.
    std::atomic<uint64_t> *meter = nullptr;
    /// In a trial, where to store that too.
    std::atomic<uint64_t> *sample = nullptr;
    /// Whether it is first code, and upgrade() may come to have better.
    bool is_provisional = false;
    /// In a challenger's turn, the code that it is to beat.
    Variant *holder = nullptr;
  };

  Policy(const Variant::Source &source, unsigned threads) : source_(source), threads_(threads) {}
  ~Policy() {
    for (const Tuning &tuning : tunings_)
      if (tuning.job && tuning.job->abandon()) tuning.job->variant.reset();
  }

  /// Never waits. If it has nothing, the launch needs obtain().
  std::optional<Choice> choose(const Launch &launch) {
    const std::lock_guard lock(mutex_);
    if (Tuning *tuning = tuning_for(launch)) return choose_tuned(*tuning, launch);
    Line *line = line_for(launch);
    if (!line) return std::nullopt;
    if (!launch.fits(line->common)) keep_common(line->common, launch.facts());
    if (has_earned_compile(*line)) start_tuning(*line, line->common);
    line->pace.note_launch(line->nanoseconds.load(std::memory_order_relaxed), launch.items());
    return Choice{line->first, &line->nanoseconds, nullptr, !line->is_final};
  }

  /// Waits for the cache or the compiler. Throws Error.
  Choice obtain(const Launch &launch) {
    for (;;) {
      if (const std::optional<Choice> choice = choose(launch)) return *choice;
      one_at_a_time([&] {
        if (specialises(Specialise::Always) ? !specialise_at_once(launch) : !restore_winner(launch)) add_line(launch);
      });
    }
  }

  /// For a long launch on provisional code, which has been metered so far: better code for the rest of it, or null.
  Variant *upgrade(const Launch &launch) {
    const std::lock_guard lock(mutex_);
    if (Tuning *tuning = tuning_for(launch)) return tuning->winner.fastest ? tuning->best : tuning->challenger;
    if (Line *line = line_for(launch); line && has_earned_compile(*line)) start_tuning(*line, line->common);
    return nullptr;
  }

  /// Makes first code ahead of any launch. Throws Error.
  void prepare(const Facts &facts) {
    one_at_a_time([&] {
      if (firsts_.empty()) add_first(facts);
    });
  }

private:
  /// The launches of one kind that one piece of first code serves.
  struct Line {
    uint64_t kind;
    Variant &first;
    Facts common;
    bool is_final = false;
    std::atomic<uint64_t> nanoseconds{0};
    BestPace pace{};
    uint64_t repaid = 0; ///< The time at which it last earned a compile.
    FalseStarts false_starts{};
  };

  struct BackgroundJob : Job {
    std::unique_ptr<Variant> variant;
    unsigned attempt = 0;
    bool is_loaded = false, is_hopeless = false;
  };

  /// The launches that fit one set of hot facts.
  struct Tuning {
    Winner<Facts> winner;
    Variant *best;
    /// For a stored winner, until it is known whether this process's launches have more in common.
    std::optional<Facts> common;
    std::shared_ptr<BackgroundJob> job;
    Variant *challenger = nullptr;
    unsigned challengers_attempt = 0;
    std::list<Trial> trials; ///< Kept, as a launch may still report to one that is over.
    std::atomic<uint64_t> nanoseconds{0};
    uint64_t next_attempt_at = 0, put_off_until = 0;
    unsigned losses = 0;
    Line *line = nullptr; ///< That it grew from, until its first hot code has come.
  };

  const std::string &name() const { return source_.info.name; }
  bool specialises(Specialise when) const { return source_.unit.options.optimise && when_to_specialise() == when; }
  Winners<Facts> winners() const { return Winners<Facts>(Variant(source_, {}).request()); }

  Line *line_for(const Launch &launch) {
    for (Line &line : lines_)
      if (line.kind == launch.kind() && launch.fits(line.first.facts())) return &line;
    return nullptr;
  }

  /// The more exact ones come first.
  Tuning *tuning_for(const Launch &launch) {
    for (Tuning &tuning : tunings_) {
      if (tuning.winner.kind != launch.kind() || !launch.fits(tuning.winner.facts)) continue;
      if (tuning.job && tuning.job->is_over()) adopt_challenger(tuning);
      if (!tuning.winner.fastest && !launch.fits(tuning.best->facts())) continue;
      return &tuning;
    }
    return nullptr;
  }

  // In the foreground.

  /// A thread that finds another at work waits for that instead, as it most likely makes the same code.
  void one_at_a_time(const std::function<void()> &work) {
    std::unique_lock lock(mutex_);
    const bool is_busy = foreground_ && !foreground_->is_over();
    const std::shared_ptr<Job> job = is_busy ? foreground_ : foreground_ = std::make_shared<Job>();
    lock.unlock();
    if (is_busy) return job->wait();
    const std::unique_ptr<Job, decltype([](Job *done) { done->finish(); })> finishing(job.get());
    work();
  }

  static void compile(Variant &variant, const Terms &terms) {
    const auto start = std::chrono::steady_clock::now();
    const auto reply = ask(variant.request(), terms).reply;
    variant.load(reply, std::chrono::steady_clock::now() - start);
  }

  Variant &keep(std::unique_ptr<Variant> variant) {
    const std::lock_guard lock(mutex_);
    return *variants_.emplace_back(std::move(variant));
  }

  Variant *from_cache(const Facts &facts) {
    auto variant = std::make_unique<Variant>(source_, facts);
    const auto start = std::chrono::steady_clock::now();
    const auto reply = look_up(variant->request());
    if (!reply) return nullptr;
    variant->load(*reply, std::chrono::steady_clock::now() - start);
    return &keep(std::move(variant));
  }

  Variant &compile_or_step_down(Facts facts) {
    for (const compiler::Fallback &step : Variant::fallbacks) {
      facts.fallback = step;
      if (Variant *cached = from_cache(facts)) return *cached;
    }
    for (const compiler::Fallback *step = std::begin(Variant::fallbacks);; ++step) {
      const bool is_last = step + 1 == std::end(Variant::fallbacks) || !source_.unit.options.optimise;
      facts.fallback = *step;
      auto variant = std::make_unique<Variant>(source_, facts);
      try {
        compile(*variant, {.budget = is_last ? wire::Budget{} : budget_with_a_way_down});
        return keep(std::move(variant));
      } catch (const CompilerFailure &failure) {
        if (is_last || !failure.is_of_request()) throw;
        warn("kernel {} gets simpler code, as {}", name(), failure.what());
      }
    }
  }

  Variant &add_first(const Facts &facts) { return *firsts_.emplace_back(&compile_or_step_down(facts)); }

  Variant &first_for(const Launch &launch) {
    std::vector<Facts> earlier;
    for (Variant *first : firsts_) {
      if (launch.fits(first->facts())) return *first;
      earlier.push_back(first->facts());
    }
    const Facts general = launch.general_facts(earlier);
    invariant(launch.fits(general), "a launch fits its own general facts");
    return add_first(general);
  }

  void add_line(const Launch &launch) {
    Variant &first = first_for(launch);
    const std::lock_guard lock(mutex_);
    if (!line_for(launch)) lines_.emplace_back(launch.kind(), first, launch.facts(), !specialises(Specialise::Hot));
  }

  void add_tuning(const Winner<Facts> &winner, Variant &best, std::optional<Facts> common) {
    const std::lock_guard lock(mutex_);
    Tuning &tuning = tunings_.emplace_back(winner, &best, std::move(common));
    postpone_attempts(tuning, best);
    put_off_unfinished_attempt(tuning);
  }

  bool restore_winner(const Launch &launch) {
    if (!specialises(Specialise::Hot)) return false;
    for (const Winner<Facts> &winner : winners().load()) {
      if (winner.kind != launch.kind() || !launch.fits(winner.facts)) continue;
      if (winner.false_starts.count) return resume(winner, launch), true;
      Variant *best = winner.fastest ? from_cache(*winner.fastest) : &first_for(launch);
      if (!best) continue;
      log("kernel {} starts on its stored winner, {}", name(), describe(winner));
      add_tuning(winner, *best, launch.facts());
      return true;
    }
    return false;
  }

  /// A program that always runs briefly would otherwise lose a core to the same compile each time, and never gain by
  /// it.
  void resume(Winner<Facts> unfinished, const Launch &launch) {
    constexpr uint64_t quick_compile = 250'000'000;
    bool waits = unfinished.false_starts.count >= most_false_starts && !unfinished.false_starts.has_waited_in_vain &&
                 first_for(launch).compile_nanoseconds() < quick_compile && WaitForHotCode::is_allowed();
    if (waits) try {
        log("kernel {} waits for hot code, which earlier runs were too short to get", name());
        const WaitForHotCode waiting;
        ask(Variant(source_, unfinished.facts).request(),
            {.budget = {.milliseconds = WaitForHotCode::most_milliseconds}});
      } catch (const CompilerFailure &failure) {
        log("kernel {} keeps the code that it has, as {}", name(), failure.what());
        waits = false;
        // It may still come in the background, which has more time.
        unfinished.false_starts.has_waited_in_vain = failure.is_of_request();
        winners().store(unfinished);
      }
    add_line(launch);
    const std::lock_guard lock(mutex_);
    Line &line = *line_for(launch);
    line.false_starts = unfinished.false_starts;
    if (waits) start_tuning(line, unfinished.facts);
  }

  /// For tests of hot code, and for those who would rather wait. Each variant promises less than the one before.
  bool specialise_at_once(const Launch &launch) try {
    Facts common = launch.facts();
    {
      const std::lock_guard lock(mutex_);
      for (const Tuning &tuning : tunings_)
        if (tuning.winner.kind == launch.kind()) keep_common(common, tuning.winner.facts);
    }
    invariant(launch.fits(common), "a launch fits what it has in common with others");
    auto variant = std::make_unique<Variant>(source_, Variant::hot_facts(common, 0));
    compile(*variant, {.budget = budget_with_a_way_down});
    const Winner<Facts> winner{launch.kind(), variant->facts(), variant->facts()};
    add_tuning(winner, keep(std::move(variant)), std::nullopt);
    return true;
  } catch (const CompilerFailure &failure) {
    warn("kernel {} gets simpler code, as {}", name(), failure.what());
    return false;
  }

  // In the background. These hold the lock.

  bool has_earned_compile(const Line &line) const {
    // The wait doubles each time, so that a kernel whose arguments keep changing is compiled only a few times.
    const uint64_t compile = line.first.compile_nanoseconds();
    const uint64_t patience = line.first.is_settled() ? 4 * compile : compile / eagerness;
    return !line.is_final && line.nanoseconds.load(std::memory_order_relaxed) > 2 * line.repaid + threads_ * patience &&
           has_core_to_spare(CoreShare::HotCode);
  }

  static bool has_core_to_spare(CoreShare::Purpose purpose) {
    return !Variant::uses_host_cores || CoreShare::is_due(purpose);
  }

  void start_tuning(Line &line, const Facts &common) {
    line.repaid = line.nanoseconds;
    Tuning &tuning = tunings_.emplace_back(Winner<Facts>{line.kind, Variant::hot_facts(common, 0)}, &line.first);
    if (tuning.winner.facts == line.first.facts()) return void(tuning.winner.untried = line.first.attempts());
    tuning.line = &line;
    start_compile(tuning, 0);
  }

  void start_compile(Tuning &tuning, unsigned attempt) try {
    const auto job = std::make_shared<BackgroundJob>();
    job->variant = std::make_unique<Variant>(source_, Variant::hot_facts(tuning.winner.facts, attempt));
    job->attempt = attempt;
    Winner<Facts> unfinished = tuning.winner;
    if (tuning.line) unfinished.false_starts = tuning.line->false_starts;
    unfinished.untried |= std::bit_floor(attempt);
    ++(tuning.line ? unfinished.false_starts.count : unfinished.unfinished_attempts);
    const auto share = Variant::uses_host_cores
                           ? std::make_shared<CoreShare>(attempt ? CoreShare::Attempt : CoreShare::HotCode, threads_,
                                                         tuning.best->compile_nanoseconds())
                           : nullptr;
    const bool is_remembered = tuning.line || (attempt && Variant::uses_host_cores && specialises(Specialise::Hot));
    const auto stored = is_remembered ? std::optional(winners()) : std::nullopt;
    run_in_background([job, request = job->variant->request(), unfinished, share, stored] {
      try {
        if (stored) stored->store(unfinished);
        if (job->attempt) log("kernel {} begins on attempt {}", request.kernel.name, job->attempt);
        const auto start = std::chrono::steady_clock::now();
        const Terms terms{.priority = Priority::Background,
                          .stop = job->stop_token(),
                          .budget = budget_with_a_way_down,
                          .may_borrow = !Variant::uses_host_cores};
        const auto reply = ask(request, terms).reply;
        Variant::open_libraries();
        job->unless_abandoned([&] {
          job->variant->load(reply, std::chrono::steady_clock::now() - start);
          job->is_loaded = true;
          if (share) share->took_at_most(job->variant->compile_nanoseconds());
        });
      } catch (const std::exception &error) {
        const auto *failure = dynamic_cast<const CompilerFailure *>(&error);
        job->is_hopeless = failure && failure->is_of_request() && failure->cause() != CompilerFailure::Cause::Killed;
        log("kernel {} keeps the code that it has, as {}", request.kernel.name, error.what());
      }
      job->finish();
    });
    tuning.job = job;
  } catch (const std::exception &error) {
    log("kernel {} keeps the code that it has, as {}", name(), error.what());
  }

  void adopt_challenger(Tuning &tuning) {
    const std::shared_ptr<BackgroundJob> job = std::move(tuning.job);
    if (!job->is_finished()) return start_compile(tuning, job->attempt); // This is the child of a fork.
    std::unique_ptr<Variant> made = std::move(job->variant);
    tuning.winner.unfinished_attempts = 0;
    // The next process is spared a compile that would fail again.
    if (job->is_hopeless) winners().store(tuning.winner);
    if (!job->is_loaded) return;
    tuning.challenger = variants_.emplace_back(std::move(made)).get();
    tuning.challengers_attempt = job->attempt;
    postpone_attempts(tuning, *tuning.challenger);
    if (job->attempt == 0) tuning.winner.untried = tuning.challenger->attempts();
    const Line *line = std::exchange(tuning.line, nullptr);
    if (line && Variant::trusts_hot_code) return conclude(tuning, true);
    // The verdict is stored, so noise must favour the likelier side: hot code over first, the compiler's choice over
    // others.
    tuning.trials.emplace_back(job->attempt == 0 ? 103 : 98,
                               line ? line->pace.picoseconds_per_item(line->nanoseconds) : 0);
  }

  void conclude(Tuning &tuning, bool challenger_has_won) {
    Variant &challenger = *std::exchange(tuning.challenger, nullptr);
    tuning.losses += !challenger_has_won;
    if (challenger_has_won) {
      tuning.best = &challenger;
      tuning.winner.fastest = challenger.facts();
      // What is left to try builds on it.
      tuning.winner.attempt = tuning.challengers_attempt;
      tuning.winner.untried = challenger.attempts() & ~uint64_t{0} << std::bit_width(tuning.winner.attempt);
    }
    log("kernel {} runs fastest as {}", name(), describe(tuning.winner));
    // Under the lock, so that it comes before the mark that the next attempt leaves in the same file.
    if (specialises(Specialise::Hot)) winners().store(tuning.winner);
  }

  /// A compile takes a core from the launches, and each one that loses makes the next less likely to repay that.
  void postpone_attempts(Tuning &tuning, const Variant &latest) const {
    constexpr unsigned most_doublings = 4;
    const uint64_t patience = latest.compile_nanoseconds() << std::min(tuning.losses, most_doublings);
    tuning.next_attempt_at = tuning.nanoseconds + threads_ * patience / eagerness;
  }

  /// A program that always ends during the same compile should not lose a core to it in every run.
  void put_off_unfinished_attempt(Tuning &tuning) const {
    constexpr unsigned most_doublings = 4, least_patience = 5;
    const unsigned runs = tuning.winner.unfinished_attempts;
    if (runs < most_false_starts) return;
    log("kernel {} puts off an attempt that {} runs were too short for", name(), runs);
    tuning.put_off_until = threads_ * least_patience * tuning.best->compile_nanoseconds()
                           << std::min(runs - most_false_starts, most_doublings);
  }

  void look_for_more_in_common(Tuning &stored, const Launch &launch) {
    if (!launch.fits(*stored.common)) keep_common(*stored.common, launch.facts());
    if (stored.nanoseconds.load(std::memory_order_relaxed) <= stored.next_attempt_at) return;
    const Facts hot = Variant::hot_facts(*std::exchange(stored.common, std::nullopt), 0);
    if (hot != stored.winner.facts)
      start_compile(tunings_.emplace_front(Winner<Facts>{stored.winner.kind, hot, stored.winner.fastest}, stored.best),
                    0);
  }

  Choice choose_tuned(Tuning &tuning, const Launch &launch) {
    if (tuning.challenger) {
      if (const std::optional<Trial::Turn> turn = tuning.trials.back().next(launch.signature(), launch.items()))
        return {turn->is_challengers ? *tuning.challenger : *tuning.best, &tuning.nanoseconds, turn->nanoseconds, false,
                turn->is_challengers ? tuning.best : nullptr};
      if (const uint64_t percent = tuning.trials.back().percent())
        log("kernel {} takes {}% of the time as {}", name(), percent,
            Variant::describe_hot(tuning.challenger->facts()));
      conclude(tuning, tuning.trials.back().has_won());
    }
    if (tuning.common) look_for_more_in_common(tuning, launch);
    uint64_t &untried = tuning.winner.untried;
    if (untried && !tuning.job &&
        tuning.nanoseconds.load(std::memory_order_relaxed) > std::max(tuning.next_attempt_at, tuning.put_off_until) &&
        has_core_to_spare(tuning.losses < 2 ? CoreShare::Attempt : CoreShare::LongShot)) {
      start_compile(tuning, tuning.winner.attempt | 1U << std::countr_zero(untried));
      untried &= untried - 1;
    }
    return {*tuning.best, untried || tuning.common ? &tuning.nanoseconds : nullptr, nullptr,
            tuning.job && !tuning.winner.fastest};
  }

  static std::string describe(const Winner<Facts> &winner) {
    return winner.fastest ? Variant::describe_hot(*winner.fastest) : "first compiled";
  }

  /// A kernel earns a compile by running for its time divided by this.
  static constexpr uint64_t eagerness = Variant::uses_host_cores ? 3 : 20;
  static constexpr unsigned most_false_starts = 2;
  static constexpr wire::Budget budget_with_a_way_down{.milliseconds = compiler::limits::step_seconds * 1000};

  const Variant::Source &source_;
  unsigned threads_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Variant>> variants_;
  std::list<Line> lines_;
  std::list<Tuning> tunings_;
  std::shared_ptr<Job> foreground_;
  std::vector<Variant *> firsts_; ///< Whoever runs the foreground job owns this.
};

} // namespace runnel::jit
