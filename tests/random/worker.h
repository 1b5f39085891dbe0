#pragma once

#include "execute.h"

#include <sys/types.h>

namespace runnel::random_kernels {

/// A driver, and the settings to run it under.
struct Configuration {
  /// A folder with one .icd file.
  std::string vendors;
  /// "default", or NAME=VALUE[,NAME=VALUE...].
  std::string settings;
};

/// Runs tests in another process: a driver reads its settings once, and a wrong kernel may crash or never end.
class Worker {
public:
  Worker(Configuration configuration, int timeout_seconds);
  Worker(const Worker &) = delete;
  ~Worker();

  /// A crash or a hang is a failed outcome, after which the next call starts a new process.
  Outcome run(uint64_t seed, const Cuts &cuts);

  /// The option with which this program is started as a worker.
  static constexpr const char *option = "--worker";
  /// The worker's main function.
  static int serve();

private:
  void start();
  /// Returns the wait status.
  int stop();

  Configuration configuration_;
  int timeout_seconds_;
  pid_t process_ = 0;
  int socket_ = -1;
};

} // namespace runnel::random_kernels
