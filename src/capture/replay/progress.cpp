#include "capture/replay/progress.h"

#include <fmt/core.h>

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <utility>

namespace runnel::capture {
namespace {

using namespace std::chrono_literals;

constexpr auto first_delay = 1000ms, period = 200ms;
constexpr uint64_t launches_followed = 200;

/// Not a member, since a driver may call back after the Progress has gone.
std::atomic<uint64_t> reached;
bool is_showing = false;

void raise_to(uint64_t launch) {
  for (uint64_t before = reached; before < launch && !reached.compare_exchange_weak(before, launch);) {
  }
}

bool is_in_background() {
  const pid_t foreground = tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

void paint(const std::stop_token &stop, const std::string &task, uint64_t launches) {
  const auto start = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any wake;
  size_t width = 0;
  // The cursor goes back to the line's start, so that other output overwrites the line.
  const auto show = [&](const std::string &line) {
    width = std::max(width, line.size());
    if (width && !is_in_background()) std::fprintf(stderr, "%-*s\r", static_cast<int>(width), line.c_str());
  };
  for (auto delay = first_delay; !wake.wait_for(lock, stop, delay, [&] { return stop.stop_requested(); });
       delay = period) {
    const uint64_t done = std::min<uint64_t>(reached, launches);
    show(fmt::format("{}: {}{} s", task,
                     launches ? fmt::format("{} of {} launches ({}%), ", done, launches, 100 * done / launches) : "",
                     (std::chrono::steady_clock::now() - start) / 1s));
  }
  show("");
}

} // namespace

Progress::Progress(std::string task, uint64_t launches) : launches_(launches) {
  if (!isatty(STDERR_FILENO) || std::exchange(is_showing, true)) return;
  reached = 0;
  painter_ = std::jthread(paint, std::move(task), launches);
}

Progress::~Progress() {
  if (painter_.joinable()) is_showing = false;
}

void Progress::reach(uint64_t launch) const { raise_to(launch); }

bool Progress::follows(uint64_t launch) const {
  return painter_.joinable() && launch && launch % (launches_ / launches_followed + 1) == 0;
}

void Progress::reach_when_complete(uint64_t launch, cl_event event) const {
  const auto callback = [](cl_event, cl_int, void *number) { raise_to(reinterpret_cast<uintptr_t>(number)); };
  clSetEventCallback(event, CL_COMPLETE, callback, reinterpret_cast<void *>(launch));
}

} // namespace runnel::capture
