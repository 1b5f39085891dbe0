#include "devices/check/screen/screen.h"

#include "devices/check/host/command_order.h"
#include "devices/check/screen/screened_launch.h"
#include "devices/check/screen/solitude.h"
#include "support/error.h"
#include "support/log.h"

#include <algorithm>

namespace runnel::check {

namespace {

/// See ScreenOptions. Buffers that are only read need none.
std::vector<uint32_t> find_homes(const ScreenPlan &plan, const Launch &launch) {
  std::vector<uint32_t> homes;
  for (const Launch::BoundMemory &bound : launch.memories) {
    uint32_t first = bound.argument;
    bool is_written = false;
    for (const Launch::BoundMemory &other : launch.memories) {
      if (other.memory.get() != bound.memory.get() || bound.memory->type() != CL_MEM_OBJECT_BUFFER) continue;
      first = std::min(first, other.argument);
      is_written |= plan.arguments[other.argument].is_written;
    }
    if (!is_written || first == bound.argument) continue;
    while (homes.size() < plan.arguments.size()) homes.push_back(homes.size());
    homes[bound.argument] = first;
  }
  return homes;
}

} // namespace

struct Screen::Job {
  Event &event;
  const Launch &launch;
  Route &route;
  Step check_exactly;
  Solitude solitude;
  ScreenOptions options;
  std::vector<FindingId> counted_findings;
  std::optional<ScreenedLaunch> screened;
  bool on_one_thread = false;
};

Screen::Screen(const compiler::Unit &unit, const compiler::KernelInfo &info, LoadForm load)
    : unit_(unit), info_(info), load_(std::move(load)), plain_(unit, info, load_, ScreenOptions()) {
  require(plain_.plan().obstacle.empty(), CL_INVALID_OPERATION, "{}", plain_.plan().obstacle);
}

void Screen::note_reported(const std::map<uint32_t, FindingId> &rules) {
  const std::lock_guard lock(mutex_);
  for (const auto &rule : rules)
    if (reported_rules_.size() + 1 < tally_count) reported_rules_.insert(rule);
}

Forms &Screen::choose_forms(Job &job) {
  job.options.homes = find_homes(plain_.plan(), job.launch);
  std::unique_lock lock(mutex_);
  for (const auto &[number, finding] : reported_rules_) {
    job.options.counted_rules.push_back(number);
    job.counted_findings.push_back(finding);
  }
  lock.unlock();
  if (job.options == ScreenOptions()) return plain_;
  return others_.try_emplace(job.options, unit_, info_, load_, job.options).first->second;
}

Stream::Progress Screen::give_up(Job &job, std::string_view reason) {
  job.screened.reset();
  job.solitude.give_up();
  log("kernel {} is checked exactly, as {}", info_.name, reason);
  return job.check_exactly();
}

void Screen::note_waste(const Launch &launch) {
  constexpr unsigned most_doublings = 6;
  resting_ = (1U << std::min(wasted_++, most_doublings)) - 1;
  wasted_items_ = volume(launch.range.global);
}

Stream::Progress Screen::submit(Event &event, const Launch &launch, Route &route, Step check_exactly) {
  const auto job = std::make_shared<Job>(event, launch, route, std::move(check_exactly));
  if (!job->solitude.is_held() || !command_order().stands_alone(event))
    return give_up(*job, "other commands are not ordered with it");
  if (resting_ && volume(launch.range.global) <= wasted_items_) {
    --resting_;
    return give_up(*job, "its screen has lately been of no use");
  }
  if (const char *obstacle = job->screened.emplace(choose_forms(*job), info_, &unit_, launch).obstacle(job->options))
    return give_up(*job, obstacle);
  job->on_one_thread = on_one_thread_;
  return begin_pass(job);
}

Stream::Progress Screen::begin_pass(const std::shared_ptr<Job> &job) {
  std::optional<Launch> pass = job->screened->begin_pass(rewrites_, job->on_one_thread);
  if (!pass) return give_up(*job, "it is too large for its screen");
  const Command &command = job->event.keep_for_run(std::move(*pass));
  job->event.continue_with([this, job] { return end_pass(job); });
  return job->route.stream.submit(job->event, command);
}

Stream::Progress Screen::end_pass(const std::shared_ptr<Job> &job) {
  using enum ScreenedLaunch::Verdict;
  // Only the exact check tells which bytes a launch used. Nobody will ask if the host is waiting for it.
  const bool may_stand = !command_order().follows(job->event) ||
                         (job->route.awaited > job->event.sequence() && command_order().stands_alone(job->event));
  const ScreenedLaunch::Verdict verdict = job->screened->end_pass(may_stand);
  if (may_stand && verdict == Clean) {
    for (size_t rule = 0; rule < job->counted_findings.size(); ++rule)
      report_repeats(job->counted_findings[rule], job->screened->times_broken(rule));
    on_one_thread_ = job->on_one_thread;
    if (job->screened->has_wasted_time())
      note_waste(job->launch);
    else
      wasted_ = 0;
    job->screened.reset();
    job->solitude.give_up();
    log("kernel {} has passed its screen", info_.name);
    return Stream::Progress::Finished;
  }
  if (may_stand && verdict == Unbalanced) {
    // One work-item may have written twice, or two threads may have claimed a share of one cell at once.
    const ScreenPlan &plan = job->screened->plan();
    const auto gains_owners = [](const ScreenedArgument &about) { return about.ledger_for(true) != about.ledger; };
    if (std::ranges::any_of(plan.arguments, gains_owners) && !std::exchange(rewrites_, true)) return begin_pass(job);
    if (!plan.is_serial && !std::exchange(job->on_one_thread, true)) return begin_pass(job);
  }
  note_waste(job->launch);
  return give_up(*job, verdict == Clean ? "a later command might race with it" : "its screen has doubts");
}

} // namespace runnel::check
