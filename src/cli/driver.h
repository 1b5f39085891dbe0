#pragma once

#include <filesystem>
#include <string>

namespace runnel::cli {

/// The folder above this program's bin/.
std::filesystem::path own_prefix();

/// The driver that belongs to this program. Throws if it is missing.
std::string driver_path();

/// Makes the driver that belongs to this program the only one that this process and its children see.
void select_driver();

} // namespace runnel::cli
