#include "support/large_stack.h"

#include "support/error.h"
#include "support/system.h"

#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <exception>

namespace runnel {

void run_on_large_stack(const std::function<void()> &work) {
  struct Job {
    const std::function<void()> &work;
    std::exception_ptr failure;
  } job{work, nullptr};
  const auto run = [](void *argument) -> void * {
    Job &own = *static_cast<Job *>(argument);
    std::fesetenv(FE_DFL_ENV);
    try {
      own.work();
    } catch (...) {
      own.failure = std::current_exception();
    }
    return nullptr;
  };

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setguardsize(&attributes, size_t{1} << 20);
  pthread_t thread;
  bool started = false;
  // It takes address space only, but that may have a limit.
  for (size_t mebibytes = 256; !started && mebibytes >= 64; mebibytes /= 2) {
    pthread_attr_setstacksize(&attributes, mebibytes << 20);
    const SignalsBlocked blocked;
    started = pthread_create(&thread, &attributes, run, &job) == 0;
  }
  pthread_attr_destroy(&attributes);
  require(started, CL_OUT_OF_HOST_MEMORY, "cannot start a thread for the compiler");
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

} // namespace runnel
