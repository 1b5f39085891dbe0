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
  std::string preamble; ///< Goes before the source. It has the macros that would need quotes as options.
  std::vector<Header> headers;

  /// The unit must hold its sources. `prelude` joins the preamble.
  PortableUnit(const Unit &unit, const std::string &prelude, bool same_platform);
  /// Line numbers stay as they were.
  std::string source_with_preamble() const { return preamble.empty() ? source : preamble + "#line 1\n" + source; }
};

/// Those of the options, apart from macros and folders, that are safe and that the driver can be expected to know.
std::string portable_options(const std::string &options, bool same_platform);

/// Whether any source of a loaded program has this text in it.
bool mentions(const Program &program, std::string_view text);

} // namespace runnel::capture
