#include "campaign.h"

#include <fmt/core.h>

#include <atomic>
#include <deque>
#include <thread>

namespace runnel::random_kernels {
namespace {

struct Totals {
  std::atomic<uint64_t> taken = 0, kernels = 0, comparisons = 0, skipped = 0, failures = 0;
};

/// Empty if the two agree.
std::string complaint(const TestCase &test, const Outcome &expected, const Outcome &actual) {
  if (expected.status == Outcome::Failed) return "the reference failed: " + expected.data;
  if (actual.status == Outcome::Failed) return actual.data;
  return actual.data == expected.data ? "" : describe_difference(test, expected.data, actual.data);
}

/// What must stay the same while a kernel shrinks: the first line, and the first error of a failed build.
std::string symptom(const std::string &complaint) {
  const size_t error = complaint.find("error: ");
  const size_t start = error == std::string::npos ? 0 : error;
  return complaint.substr(start, complaint.find('\n', start) - start);
}

class Job {
public:
  Job(const Campaign &campaign, Totals &totals)
      : campaign_(campaign), totals_(totals), reference_(campaign.reference, campaign.timeout_seconds) {
    for (const Configuration &subject : campaign.subjects) subjects_.emplace_back(subject, campaign.timeout_seconds);
  }

  void run() {
    while (totals_.failures < campaign_.most_failures) {
      const uint64_t offset = totals_.taken++;
      if (offset > campaign_.last_seed - campaign_.first_seed) return;
      test_seed(campaign_.first_seed + offset);
    }
  }

private:
  void test_seed(uint64_t seed) {
    const TestCase test = generate(seed);
    if (describe(test, {}).size() > campaign_.longest_source) return;
    const Outcome expected = reference_.run(seed, campaign_.cuts);
    const size_t turns = campaign_.sample ? std::min(campaign_.sample, subjects_.size()) : subjects_.size();
    for (size_t turn = 0; turn < turns; ++turn) {
      const size_t subject = (seed * turns + turn) % subjects_.size();
      const Outcome actual =
          expected.status == Outcome::Finished ? subjects_[subject].run(seed, campaign_.cuts) : expected;
      if (actual.status == Outcome::Unsupported) {
        ++totals_.skipped;
        return;
      }
      ++totals_.comparisons;
      if (const std::string found = complaint(test, expected, actual); !found.empty()) {
        report(test, seed, subject, found);
        break;
      }
    }
    ++totals_.kernels;
  }

  /// Makes every cut that keeps the symptom, and updates `found` to match.
  Cuts shrink(const TestCase &test, uint64_t seed, Worker &subject, std::string &found) {
    Cuts cuts = campaign_.cuts;
    for (size_t before = -1; before != cuts.size();) {
      before = cuts.size();
      Cuts tried;
      for (std::vector<int> open = render(test.draft, cuts).open_cuts; !open.empty();) {
        const int cut = open.front();
        tried.insert(cut);
        Cuts more = cuts;
        more.insert(cut);
        const Outcome expected = reference_.run(seed, more);
        const std::string now =
            complaint(test, expected, expected.status == Outcome::Finished ? subject.run(seed, more) : expected);
        if (symptom(now) == symptom(found)) {
          cuts = more;
          found = now;
          open = render(test.draft, cuts).open_cuts;
        }
        std::erase_if(open, [&](int each) { return tried.contains(each); });
      }
    }
    return cuts;
  }

  void report(const TestCase &test, uint64_t seed, size_t subject, std::string found) {
    ++totals_.failures;
    const Cuts cuts = campaign_.shrink ? shrink(test, seed, subjects_[subject], found) : campaign_.cuts;
    const std::string &settings = campaign_.subjects[subject].settings;
    std::string text = fmt::format("FAILED seed {} under {}: ", seed, settings);
    if (campaign_.brief) {
      text += symptom(found);
    } else {
      text += fmt::format("{}\n{}Rerun: {} --seeds {} --config {}", found, describe(test, cuts), campaign_.command,
                          seed, settings);
      for (const int cut : cuts) text += fmt::format("{}{}", cut == *cuts.begin() ? " --cuts " : ",", cut);
      text += campaign_.shrink ? "\n" : " --shrink\n";
    }
    fmt::print("{}\n", text);
    std::fflush(stdout);
  }

  const Campaign &campaign_;
  Totals &totals_;
  Worker reference_;
  std::deque<Worker> subjects_;
};

} // namespace

bool run_campaign(const Campaign &campaign) {
  Totals totals;
  std::vector<std::thread> jobs(campaign.jobs);
  for (std::thread &job : jobs) job = std::thread([&] { Job(campaign, totals).run(); });
  for (std::thread &job : jobs) job.join();
  fmt::print("{} kernels, {} comparisons, {} failed, {} skipped for want of OpenCL 3.0 features\n",
             totals.kernels.load(), totals.comparisons.load(), totals.failures.load(), totals.skipped.load());
  return totals.failures == 0 && totals.comparisons > 0;
}

} // namespace runnel::random_kernels
