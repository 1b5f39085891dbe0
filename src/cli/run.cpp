#include "run.h"

#include "commands.h"
#include "driver.h"
#include "support/log.h"
#include "support/settings.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace runnel::cli {

void prepare_for_source_lines() {
  select_driver();
  // PyOpenCL's own cache would hand back binaries that were built without lines. The driver's cache still serves.
  setenv("PYOPENCL_NO_CACHE", "1", 0);
}

int become(std::vector<std::string> command) {
  std::vector<char *> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  execvp(arguments[0], arguments.data());
  const int error = errno;
  warn("cannot run {}: {}", command[0], std::strerror(error));
  return error == ENOENT ? 127 : 126; // As a shell does.
}

int run_program(std::vector<std::string> command) {
  prepare_for_source_lines();
  setenv(settings::crash_reports.name, "1", 0);
  return become(std::move(command));
}

} // namespace runnel::cli
