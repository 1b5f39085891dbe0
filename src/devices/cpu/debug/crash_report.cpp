#include "devices/cpu/debug/crash_report.h"

#include "devices/cpu/debug/crash_inquiry.h"
#include "support/files.h"
#include "support/system.h"
#include "support/text.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace runnel::cpu {
namespace {

constexpr int patience_milliseconds = 20'000;

template <class... Args> void say(fmt::format_string<Args...> message, Args &&...args) {
  static char text[1 << 15];
  const size_t size = fmt::format_to_n(text, sizeof text, message, std::forward<Args>(args)...).size;
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text, std::min(size, sizeof text));
}

/// Keeps the lock, so that other threads print nothing after the report.
void flush_pending_output() {
  for (int attempt = 0; attempt < 200; ++attempt, usleep(1000)) {
    if (ftrylockfile(stdout) != 0) continue;
    fflush_unlocked(stdout);
    return;
  }
}

void say_what_happened(const WatchedLaunch &launch, const Fault &fault) {
  say("runnel: kernel '{}' crashed with {}", launch.kernel_name, signal_name(fault.signal));
  constexpr uintptr_t first_page = 4096;
  if (fault.access != Fault::Access::Unknown)
    say(": invalid {} address {:#x}{}", fault.access == Fault::Access::Write ? "write to" : "read of", fault.address,
        fault.address < first_page ? ", through a null pointer" : "");
  else if (fault.signal == SIGSEGV || fault.signal == SIGBUS)
    say(": invalid address");
  say("\n");
}

void say_range_of_items(const WatchedLaunch &launch) {
  const LaunchRecord &record = launch.record;
  uint64_t first[3], last[3];
  for (uint64_t d = 0, rest = launch.group; d < 3; rest /= record.group_count[d++]) {
    const uint64_t start = rest % record.group_count[d] * record.local_size[d];
    first[d] = record.global_offset[d] + start;
    last[d] = record.global_offset[d] + std::min(start + record.local_size[d], record.global_size[d]) - 1;
  }
  if (std::ranges::equal(first, last)) return say("{}({})\n", work_item_heading, fmt::join(first, ", "));
  say("  in one of the work-items from ({}) to ({})\n", fmt::join(first, ", "), fmt::join(last, ", "));
}

/// The child sends each finding with a zero byte after it, and a later one replaces an earlier.
std::string_view last_finding(int pipe) {
  static char text[1 << 15];
  size_t size = 0;
  for (pollfd waiting{pipe, POLLIN}; TEMP_FAILURE_RETRY(poll(&waiting, 1, patience_milliseconds)) > 0;) {
    const ssize_t count = read(pipe, text + size, sizeof text - size);
    if (count <= 0) break;
    size += count;
  }
  std::string_view findings(text, size);
  const size_t end = findings.rfind('\0');
  findings = findings.substr(0, end == std::string_view::npos ? 0 : end);
  return findings.substr(findings.rfind('\0') + 1);
}

std::string_view inquire_in_child(const WatchedLaunch &launch, const Fault &fault) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return {};
  const Descriptor from_child(ends[0]);
  // fork() would take locks, and run the host's handlers.
  const auto child = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (child == 0) {
    inquire_into_crash(launch, fault, [&](const std::string &finding) {
      const std::string shown = printable(finding);
      [[maybe_unused]] const ssize_t written = write(ends[1], shown.c_str(), shown.size() + 1);
    });
  }
  close(ends[1]);
  if (child < 0) return {};
  const std::string_view finding = last_finding(from_child.number());
  if (waitpid(child, nullptr, WNOHANG) == 0 && kill(child, SIGKILL) == 0) waitpid(child, nullptr, 0);
  return finding;
}

} // namespace

void report_crash(const WatchedLaunch &launch, const Fault &fault) {
  flush_pending_output();
  say_what_happened(launch, fault);
  const std::string_view finding = inquire_in_child(launch, fault);
  say("{}", finding);
  if (finding.find(work_item_heading) == std::string_view::npos) say_range_of_items(launch);
  say("  `runnel check -- PROGRAM` finds the first bad access, and names the object that it missed.\n");
}

} // namespace runnel::cpu
