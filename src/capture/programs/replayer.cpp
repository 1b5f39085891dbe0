// The process in which a recording meets a driver. The tools start one for each driver, so that they outlive its crash.
//   runnel-replayer serve           answers requests on its socket
//   runnel-replayer play|check FILE replays in this process, for a debugger or the checker
#include "capture/replay/parameters.h"
#include "capture/replay/stepper.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace runnel::capture {
namespace {

std::string replay(Target &target, const Survey &survey, uint64_t launch, const std::string &timeline) {
  Timings timings(timeline);
  const Progress progress("Replaying", launch ? launch : survey.launches);
  Player player(target, survey, {.skips = !launch});
  player.progress = &progress;
  if (launch) {
    while (player.upcoming() && !(player.launches() + 1 == launch && player.at_launch())) player.play();
    player.finish();
  }
  player.timings = &timings;
  player.play_through(launch ? launch : UINT64_MAX);
  std::string report = timings.finish();
  uint64_t runnable = survey.launches - survey.refused.size();
  for (const auto &[extension, count] : player.skipped) {
    require(runnable -= count, bad_input, "no launch can run: the device lacks {}", extension);
    report += fmt::format("Skipped {} that need{} {}, which the device lacks.\n", counted(count, "launch"),
                          count == 1 ? "s" : "", extension);
  }
  if (player.regrouped)
    report += fmt::format("The driver chose the groups of {}, since the recorded ones are too large for it.\n",
                          counted(player.regrouped, "launch"));
  const auto [digest, recorded, matching] = player.read_backs;
  if (recorded && !launch)
    report +=
        fmt::format("{} of {} reads gave the recorded bytes.{}\n", matching, recorded,
                    matching < recorded && player.skipped.empty() ? " `runnel diff` says why the others did not." : "");
  return report;
}

class Server {
public:
  Reply answer(const Request &request) {
    using Kind = Request::Kind;
    switch (request.kind) {
    case Kind::Devices: return {.devices = visible_devices()};
    case Kind::Open: open(request.opening); return {};
    case Kind::Replay: return {.text = replay(*target_, *survey_, request.number, request.text)};
    case Kind::StepTo: return step_until([&](const Step &step) { return step.index >= request.number; });
    case Kind::StepToLaunch: return step_until([&](const Step &step) { return step.launch >= request.number; });
    case Kind::Describe: return {.snapshot = stepper_.value().describe()};
    case Kind::Outline: return {.snapshot = stepper_.value().outline()};
    case Kind::AllRoots: return {.snapshot = {.roots = stepper_.value().all_roots()}};
    case Kind::ObserveRecorded: stepper_.value().adopt_recorded(); [[fallthrough]];
    case Kind::Observe: return {.state = stepper_.value().observe(request.snapshot.roots)};
    case Kind::Adopt: stepper_.value().adopt(request.snapshot.roots, request.state); return {};
    case Kind::Attempt: stepper_.value().attempt(); return {};
    case Kind::Run: return {.state = run_alone(*target_, request.snapshot)};
    case Kind::Build: target_->program(request.snapshot.program, request.snapshot.prelude); return {};
    case Kind::Parameters:
      return {.parameters = parameters_of(*target_, request.snapshot),
              .has_variables = target_->has_variables(target_->program(request.snapshot.program).get())};
    case Kind::PlaySerially:
    case Kind::PlayOverlapped: return play_through(request.number, request.kind == Kind::PlayOverlapped);
    }
    return {Reply::Outcome::Failed};
  }

private:
  void open(const Opening &opening) {
    opening_ = opening;
    survey_.emplace(opening.recording, false);
    target_.emplace(opening.device, opening.folder);
    target_->common_prelude = opening.prelude;
    target_->recorded_platform = survey_->device.platform;
  }

  Reply step_until(auto reached) {
    if (!stepper_) stepper_.emplace(*target_, *survey_, Player::Mode{.overlapped = false}, opening_.follows_recording);
    while (!reached(stepper_->step()) && stepper_->advance().kind != Step::Kind::End) {
    }
    return {.step = stepper_->step()};
  }

  Reply play_through(uint64_t launch, bool overlapped) {
    stepper_.reset();
    if (opening_.for_checker) {
      Player(*target_, *survey_, {.clears = false}).play_through(launch);
      return {};
    }
    stepper_.emplace(*target_, *survey_, Player::Mode{overlapped}, false);
    return {.step = stepper_->play_through(launch)};
  }

  Opening opening_;
  std::optional<Survey> survey_;
  std::optional<Target> target_;
  std::optional<Stepper> stepper_;
};

std::string explain(const std::exception &error) {
  const bool too_large =
      dynamic_cast<const std::bad_alloc *>(&error) || dynamic_cast<const std::length_error *>(&error);
  return too_large ? "out of memory: the recording is too large for this process" : printable(error.what());
}

[[noreturn]] void serve() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(replayer_socket, F_SETFD, FD_CLOEXEC);
  reuse_large_blocks();
  Server server;
  while (const auto request = receive_message<Request>(replayer_socket)) {
    Reply reply;
    try {
      reply = server.answer(*request);
    } catch (const std::exception &error) {
      reply = {Reply::Outcome::Failed, explain(error)};
    }
    std::fflush(stdout);
    send_message(replayer_socket, reply);
  }
  _exit(0);
}

bool is_traced() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  return status >> word && word != "0";
}

void play_here(const std::string &path, bool for_checker) {
  const Survey survey(path, true);
  for (const std::string &gap : survey.gaps) warn("the recording lacks {}", gap);
  const ScratchFolder folder;
  Target target(0, folder.path());
  std::optional<Progress> progress; // A debugger needs the terminal for itself.
  Player player(target, survey, {.clears = !for_checker});
  if (for_checker && !is_traced()) player.progress = &progress.emplace("Checking", survey.launches);
  player.play_through();
  progress.reset();
  survey.require_whole();
}

} // namespace
} // namespace runnel::capture

int main(int count, char **words) try {
  const std::string_view mode = count > 1 ? words[1] : "";
  if (mode == "serve") runnel::capture::serve();
  runnel::require(count == 3 && (mode == "play" || mode == "check"), CL_INVALID_VALUE, "use `runnel replay`");
  runnel::capture::play_here(words[2], mode == "check");
  return 0;
} catch (const std::exception &error) {
  runnel::write_to_stderr(runnel::capture::explain(error));
  return 1;
}
