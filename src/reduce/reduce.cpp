#include "reduce/reduce.h"

#include "reduce/first_fault.h"
#include "reduce/launch_steps.h"
#include "reduce/results.h"
#include "reduce/source_steps.h"
#include "reduce/stop.h"
#include "support/log.h"
#include "support/text.h"

namespace runnel::reduce {
namespace {

using simplify::Pass;

/// Many work-items bring many values, so that a fault which needs a rare one survives more edits.
constexpr uint64_t ample_work_items = 1024;
/// A source that keeps more lines than this through the coarse passes probably computes such a value.
constexpr uint64_t stubborn_lines = 60;
/// The coarse passes go round again if they left less than this.
constexpr double worthwhile_share = 0.7;

void shrink(Reduction &reduction) {
  SourceSteps source(reduction);
  const auto lines = [&] { return line_count(reduction.best().snapshot); };
  const auto coarse_passes = [&] {
    for (uint64_t before = UINT64_MAX; lines() < worthwhile_share * before;) {
      before = lines();
      for (const Pass pass : {Pass::Directives, Pass::Statements, Pass::Unused, Pass::Bodies, Pass::Nesting,
                              Pass::Initialisers, Pass::Unused, Pass::Declarations})
        source.run(pass);
    }
  };
  const auto fine_passes = [&] {
    for (const Pass pass : {Pass::Calls, Pass::Outputs, Pass::Expressions, Pass::Unused, Pass::Variables,
                            Pass::Parameters, Pass::Types, Pass::Elements, Pass::Qualifiers})
      source.run(pass);
  };
  const auto least_launch = [&] {
    shrink_launch(reduction, 1);
    source.run(Pass::Values);
    coarse_passes();
  };
  shrink_launch(reduction, ample_work_items);
  shrink_large_buffers(reduction);
  source.prepare();
  source.run(Pass::Outputs);
  coarse_passes();
  if (lines() > stubborn_lines) least_launch();
  for (uint64_t before = UINT64_MAX; std::exchange(before, reduction.gains()) != reduction.gains();) {
    fine_passes();
    least_launch();
    source.drop_options();
  }
  shrink_data(reduction);
}

} // namespace

int reduce(const Options &options) {
  const Results results(options.output, options.recording);
  // Thousands of kernels that nobody will build again would push the user's own out of the drivers' caches.
  const ScratchFolder cache;
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  Workshop workshop(options.recording, options.timeout);
  for (const std::string &gap : workshop.survey.gaps) warn("the recording lacks {}", gap);
  auto [fault, original] = find_first_fault(workshop, options);
  fmt::print("{}: {}.\n", fault.place, fault.describe(original));
  std::fflush(stdout);

  Referee referee(workshop, fault, original);
  Reduction reduction(referee, std::move(original), [&](const Case &best, uint64_t tests) {
    results.write(fault, best, fmt::format("It was still being reduced, after {}.", counted(tests, "test")));
  });
  const std::string before = size_of(reduction.best().snapshot);
  catch_requests_to_stop(options.time_limit);
  std::string ending = "No edit makes it smaller.";
  try {
    shrink(reduction);
    if (!reduction.confirm()) ending = "Smaller cases failed too, but not every time.";
  } catch (const Stopped &) {
    ending = "The reduction was stopped early.";
  } catch (const std::exception &) {
    reduction.save();
    warn("the best result so far is in {}", options.output);
    throw;
  }
  const std::string history =
      fmt::format("Reduced from {}, in {}. {}", before, counted(reduction.tests(), "test"), ending);
  fmt::print("\n{}\nWrote reproducer.c, kernel.cl and report.txt in {}.\n",
             printable(results.write(fault, reduction.best(), history)), options.output);
  std::fflush(stdout);
  workshop.survey.require_whole();
  return 0;
}

} // namespace runnel::reduce
