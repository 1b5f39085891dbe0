#include "commands.h"
#include "driver.h"
#include "support/log.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace runnel::cli {

int run_program(std::vector<std::string> command) {
  select_driver();
  std::vector<char *> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  execvp(arguments[0], arguments.data());
  const int error = errno;
  warn("cannot run {}: {}", command[0], std::strerror(error));
  return error == ENOENT ? 127 : 126; // As a shell does.
}

} // namespace runnel::cli
