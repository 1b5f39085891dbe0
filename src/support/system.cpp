#include "support/system.h"

#include <filesystem>
#include <vector>

namespace runnel {

std::string signal_name(int number) {
#define SIGNAL(name) std::pair<int, const char *>(name, #name)
  for (const auto &[known, name] :
       {SIGNAL(SIGHUP), SIGNAL(SIGINT), SIGNAL(SIGQUIT), SIGNAL(SIGILL), SIGNAL(SIGTRAP), SIGNAL(SIGABRT),
        SIGNAL(SIGBUS), SIGNAL(SIGFPE), SIGNAL(SIGKILL), SIGNAL(SIGUSR1), SIGNAL(SIGSEGV), SIGNAL(SIGUSR2),
        SIGNAL(SIGPIPE), SIGNAL(SIGALRM), SIGNAL(SIGTERM), SIGNAL(SIGXCPU), SIGNAL(SIGXFSZ), SIGNAL(SIGSYS)})
    if (number == known) return name;
  return "signal " + std::to_string(number);
}

SignalsBlocked::SignalsBlocked() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before_);
}

void close_descriptors_from(int first) {
  std::vector<int> open;
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
    open.push_back(std::stoi(entry.path().filename()));
  for (const int descriptor : open)
    if (descriptor >= first) close(descriptor);
}

} // namespace runnel
