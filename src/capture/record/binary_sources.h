// A binary suits one driver, so a recording holds the sources that it came from. The recorder learns them when a
// program asks for a binary, and keeps them in the user's cache for the runs that load it again.
#pragma once

#include "capture/format/records.h"

#include <optional>

namespace runnel::capture::record {

void remember_sources(std::string_view binary, const Program &recipe);
std::optional<Program> recall_sources(std::string_view binary);

/// Goes after the driver's version. Programs key their caches of binaries on that, and so find only those whose sources
/// are known.
const std::string &driver_version_mark();

} // namespace runnel::capture::record
