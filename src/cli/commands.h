#pragma once

#include <string>
#include <vector>

/// The subcommands of `runnel`, a file each. They return the exit status, and throw what the user should be told.
namespace runnel::cli {

int list_devices();

} // namespace runnel::cli
