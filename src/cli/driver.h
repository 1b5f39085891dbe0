#pragma once

#include <filesystem>
#include <string>

namespace runnel::cli {

/// The folder above this program's bin/.
std::filesystem::path own_prefix();

/// The driver that belongs to this program. Throws if it is missing.
std::string driver_path();

/// Where the system has no ICD loader and this installation has one, lets children use that.
void lend_loader();

/// Makes the driver that belongs to this program the only one that this process and its children see.
void select_driver();

} // namespace runnel::cli
