#pragma once

#include "capture/format/records.h"

#include <map>

namespace runnel::capture {

/// The headers that clCompileProgram is given, by name.
using EmbeddedHeaders = std::map<std::string, std::string>;

/// A source with every file that it may include, as the file system has them now. Files in branches that this device
/// skips are kept too, for other devices.
Unit gather_unit(std::string source, const std::string &options, const EmbeddedHeaders &headers,
                 const std::string &extensions);

} // namespace runnel::capture
