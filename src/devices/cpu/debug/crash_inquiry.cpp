#include "devices/cpu/debug/crash_inquiry.h"

#include "devices/cpu/debug/item_scheduler.h"
#include "devices/cpu/debug/source_lookup.h"
#include "devices/cpu/variant.h"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <fstream>

namespace runnel::cpu {
namespace {

void handle_faults(void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO;
  sigset_t faults;
  sigemptyset(&faults);
  for (const int number : fault_signals) {
    sigaction(number, &action, nullptr);
    sigaddset(&faults, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

/// Nothing that this process does may be seen outside it: no output, no core file, and no write to a mapped file.
void isolate() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE}) signal(number, [](int) { _exit(1); });
  const int nowhere = open("/dev/null", O_WRONLY);
  if (dup2(nowhere, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0) _exit(1);
}

bool protect_shared_memory() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char *rest = nullptr;
    const uintptr_t start = std::strtoul(line.c_str(), &rest, 16), end = std::strtoul(rest + 1, &rest, 16);
    const bool is_shared_and_writable = rest[2] == 'w' && rest[4] == 's';
    if (is_shared_and_writable && mprotect(reinterpret_cast<void *>(start), end - start, PROT_READ) != 0) return false;
  }
  return maps.eof();
}

/// The fault's own instruction or, if that is in a function of the host's such as memcpy, the call of it.
uintptr_t place_in_kernel(const Fault &fault, const LoadedObject &object, const GuardedStack &stack) {
  const auto is_kernels = [&](uintptr_t address) {
    return address - reinterpret_cast<uintptr_t>(object.code().data()) < object.code().size();
  };
  if (is_kernels(fault.instruction)) return fault.instruction;
  if (is_kernels(fault.link)) return fault.link - 1;
  for (uintptr_t slot = fault.stack_pointer & ~uintptr_t{7}; stack.contains(slot); slot += sizeof slot)
    if (const uintptr_t word = *reinterpret_cast<const uintptr_t *>(slot); is_kernels(word)) return word - 1;
  return 0;
}

Stack stack_of_item(const Fault &fault, const Variant &variant) {
  const ItemScheduler &scheduler = *ItemScheduler::current();
  const uintptr_t place = place_in_kernel(fault, variant.object(), scheduler.running_stack());
  Stack stack = source_at(variant.object(), place);
  for (const uintptr_t address : scheduler.return_addresses(fault.frame_pointer))
    if (address - 1 != place) std::ranges::move(source_at(variant.object(), address - 1), std::back_inserter(stack));
  return stack;
}

std::string describe_item(const Stack &stack, const WorkItem &item, const compiler::KernelInfo &kernel) {
  std::string text = fmt::format("{}{}({})", describe(stack), work_item_heading, fmt::join(item.global_id, ", "));
  if (kernel.observes_groups)
    text +=
        fmt::format(", which is ({}) of group ({})", fmt::join(item.local_id, ", "), fmt::join(item.group_id, ", "));
  return text;
}

/// Looks for the work-item that fails as the vector code did. Memory is no longer as the group found it, so others may
/// fail in other ways.
class Rerun {
public:
  Rerun(const WatchedLaunch &launch, const Fault &fault, Stack stack,
        const std::function<void(const std::string &)> &send)
      : launch_(launch), fault_(fault), stack_(std::move(stack)), send_(send),
        variant_(launch.variant.source(), {.debuggable = true}) {}

  void run() {
    variant_.prepare();
    if (!protect_shared_memory()) return;
    running = this;
    handle_faults([](int, siginfo_t *info, void *context) { running->on_fault(Fault::of(*info, context)); });
    const KernelModes modes(variant_.source().unit.options.flush_denormals);
    ItemScheduler(variant_, launch_.record, launch_.arena)
        .run_group(launch_.group, launch_.variant.facts().merged_size);
  }

private:
  enum Match : uint8_t { None, Elsewhere, SameLine, SameAddress };
  static inline Rerun *running = nullptr;

  Match compare(const Fault &fault, const Stack &stack) const {
    // A vector's fault may be put down to any of its bytes.
    constexpr uintptr_t widest_access = 1024;
    const bool same_line = stack_.empty() || (!stack.empty() && stack[0].line == stack_[0].line);
    if (fault.signal != fault_.signal || fault.access != fault_.access) return same_line ? SameLine : Elsewhere;
    if (fault.access == Fault::Access::Unknown) return same_line ? SameAddress : Elsewhere;
    return fault_.address - fault.address < widest_access ? SameAddress : same_line ? SameLine : Elsewhere;
  }

  void on_fault(const Fault &fault) {
    ItemScheduler *scheduler = ItemScheduler::current();
    if (!scheduler->running_stack().contains(fault.stack_pointer)) _exit(1);
    const Stack stack = stack_of_item(fault, variant_);
    if (const Match match = compare(fault, stack); match > best_) {
      best_ = match;
      send_(describe_item(match == Elsewhere ? stack_ : stack, scheduler->running(), variant_.source().info) +
            (match == SameAddress ? "\n" : ", probably: it was the first to crash when its group ran again\n"));
      if (match == SameAddress) _exit(0);
    }
    scheduler->abandon_running();
  }

  const WatchedLaunch &launch_;
  const Fault &fault_;
  Stack stack_;
  const std::function<void(const std::string &)> &send_;
  Variant variant_;
  Match best_ = None;
};

void inquire(const WatchedLaunch &launch, const Fault &fault, const std::function<void(const std::string &)> &send) {
  const Variant &variant = launch.variant;
  if (const ItemScheduler *scheduler = ItemScheduler::current())
    return send(describe_item(stack_of_item(fault, variant), scheduler->running(), variant.source().info) + "\n");
  Stack stack = source_at(variant.object(), place_in_kernel(fault, variant.object(), *launch.stack));
  send(describe(stack));
  Rerun(launch, fault, std::move(stack), send).run();
}

} // namespace

void inquire_into_crash(const WatchedLaunch &launch, const Fault &fault,
                        const std::function<void(const std::string &)> &send) {
  isolate();
  // The handler may be on a small stack of the host's.
  try {
    GuardedStack(size_t{8} << 20).call([&] { inquire(launch, fault, send); });
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

} // namespace runnel::cpu
