#include "capture/compare/workshop.h"
#include "capture/tools.h"
#include "support/files.h"
#include "support/log.h"
#include "support/outputs.h"
#include "support/system.h"
#include "support/text.h"

namespace runnel::capture {
namespace {

std::string sizes(const Triple &values, uint32_t dimensions) {
  std::string text;
  for (uint32_t i = 0; i < dimensions; ++i) text += (i ? "x" : "") + std::to_string(values[i]);
  return text;
}

void list_launches(const Survey &survey) {
  fmt::print("{:>8}  {:<16} {:<12} kernel\n", "launch", "global", "local");
  Reader reader(survey.path);
  uint64_t number = 0;
  while (const auto record = reader.next()) {
    const auto *launch = std::get_if<Launch>(&*record);
    if (!launch) continue;
    const Range &range = launch->range;
    ++number;
    fmt::print("{:>8}  {:<16} {:<12} {}{}\n", number, sizes(range.global, range.dimensions),
               range.local[0] ? sizes(range.local, range.dimensions) : "any",
               printable_name(reader.objects().get<Kernel>(launch->kernel).name),
               survey.refused.contains(number)      ? " (refused by the driver)"
               : survey.unfinished_launch == number ? " (never ended)"
                                                    : "");
  }
}

/// Commands run some time after they are queued, so only a replay with waits shows which one crashes.
std::string locate_crash(Workshop &workshop, const Choice &choice, uint64_t last_launch) {
  const auto worker = workshop.hire(choice);
  Step step;
  do {
    const Reply reply = worker->ask({Request::Kind::StepTo, step.index + 1}, workshop.seconds);
    if (!reply.done())
      return step.launch ? fmt::format(" {} launch {}, kernel {}", step.kind == Step::Kind::Inputs ? "in" : "after",
                                       step.launch, printable_name(step.kernel))
                         : " before the first launch";
    step = reply.step;
  } while (step.kind != Step::Kind::End && step.launch <= last_launch);
  return ", but not when each command is waited for";
}

void describe_recording(const Survey &survey) {
  if (survey.device.id) fmt::print("Recorded on {}\n", describe(survey.device));
  if (survey.end && survey.end->signal) fmt::print("The program was ended by {}.\n", signal_name(survey.end->signal));
  if (!survey.failed_builds.empty() || !survey.refused.empty())
    fmt::print("Left out, as they failed when recorded: {} and {}. `runnel diff` tries them.\n",
               counted(survey.failed_builds.size(), "build"), counted(survey.refused.size(), "launch"));
  std::fflush(stdout);
  for (const std::string &gap : survey.gaps) warn("the recording lacks {}", gap);
}

int play(Workshop &workshop, const ReplayOptions &options) {
  const Survey &survey = workshop.survey;
  require(options.launch <= survey.launches, bad_input, "there is no launch {}: the recording has {}", options.launch,
          survey.launches);
  require(!survey.refused.contains(options.launch), bad_input, "launch {} was refused by the driver", options.launch);
  require_replaceable(options.timeline, {"the timeline", {R"({*"name":"runnel replay"*)"}}, {survey.path});
  const Choice choice = workshop.drivers.choose(options.device, survey.device);
  if (!options.timeline.empty()) create_private(options.timeline);
  fmt::print("Replaying on {}\n", describe(choice.device));
  std::fflush(stdout);
  const Reply reply =
      workshop.hire(choice, {}, true)->ask({Request::Kind::Replay, options.launch, options.timeline}, 0);
  if (reply.done())
    fmt::print("{}", printable(reply.text));
  else if (reply.outcome == Reply::Outcome::Crashed)
    warn("the replay {}{}", failure_of(reply),
         locate_crash(workshop, choice, options.launch ? options.launch : UINT64_MAX));
  else
    warn("{}", reply.text);
  return !reply.done();
}

} // namespace

int replay(const ReplayOptions &options) {
  if (options.list_devices) {
    const ScratchFolder folder;
    fmt::print("{}", Drivers(folder.path()).listing());
    return 0;
  }
  Workshop workshop(options.recording, default_timeout);
  describe_recording(workshop.survey);
  int status = 0;
  if (options.list_launches)
    list_launches(workshop.survey);
  else if (workshop.survey.device.id || !workshop.survey.cut_short)
    status = play(workshop, options);
  std::fflush(stdout);
  workshop.survey.require_whole();
  return status;
}

void select_for_children(const std::string &device) {
  if (device.empty() && has_installed_driver()) return;
  const ScratchFolder folder;
  const Choice choice = device.empty() ? own_device() : Drivers(folder.path()).choose(device, {});
  for (const auto &[name, value] : environment_for(choice.library, choice.environment))
    setenv(name.c_str(), value.c_str(), 1);
}

bool is_recording(const std::string &path) try {
  const Reader opened(path);
  return true;
} catch (const Error &) {
  return false;
}

std::vector<std::string> replay_command(const std::string &recording, bool for_checker) {
  const Survey verified(recording, true);
  return {installed_file("runnel-replayer"), for_checker ? "check" : "play", recording};
}

} // namespace runnel::capture
