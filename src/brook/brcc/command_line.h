#pragma once

#include "brook/compiler/translate.h"

#include <stdexcept>

namespace runnel::brcc {

struct Command {
  std::string input, prefix;
  bool keeps_device_source = false, wants_version = false, wants_help = false;
  /// Where to write the rule for make, if anywhere.
  std::string dependency_file;
  Options options;
};

/// With an empty message, the user asked for the usage.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

Command parse_command_line(int count, char **words);

extern const char *const usage;

} // namespace runnel::brcc
