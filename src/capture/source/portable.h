#pragma once

#include "capture/format/records.h"

namespace runnel::capture {

/// A unit as any driver can build it, anywhere. A recording's names and options are not trusted: each header has a
/// new name with no folder in it, and only options that cannot make a driver write a file are left.
struct PortableUnit {
  struct Header {
    std::string name, text;
  };
  std::string source, options;
  std::vector<Header> headers;

  /// The unit must hold its sources. `prelude` goes before them. Line numbers stay as they were.
  PortableUnit(const Unit &unit, const std::string &prelude, bool same_platform);
};

/// Those of the options, apart from macros and folders, that are safe and that the driver can be expected to know.
std::string portable_options(const std::string &options, bool same_platform);

/// Whether any source of a loaded program has this text in it.
bool mentions(const Program &program, std::string_view text);

} // namespace runnel::capture
