// What differs between the systems that Runnel runs on: glibc 2.28 and later, on x86-64 and AArch64.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <string>

namespace runnel {

inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

/// Arm systems have pages of 4, 16 or 64 KiB.
inline size_t system_page_bytes() { return getpagesize(); }

/// For each turn of a loop that waits for another thread. Arm's `yield` takes no time, so it would not do.
inline void pause_spinning() {
#ifdef __aarch64__
  asm volatile("isb");
#else
  __builtin_ia32_pause();
#endif
}

/// Such as "SIGSEGV" or "signal 40". Too short to allocate, so a signal handler may call it.
std::string signal_name(int number);

/// While it lives, this thread gets only the signals of its own faults, and so for good do the threads that it starts.
class SignalsBlocked {
public:
  SignalsBlocked();
  SignalsBlocked(const SignalsBlocked &) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_;
};

void close_descriptors_from(int first);

} // namespace runnel
