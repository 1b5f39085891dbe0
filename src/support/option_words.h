#pragma once

#include <CL/cl.h>

#include <string>
#include <string_view>
#include <vector>

namespace runnel {

/// Splits at white space. Double quotes group, and a backslash escapes a space, a quote or itself. Single quotes
/// group too, except that a character literal and a lone apostrophe stay as written. Throws Error(code).
std::vector<std::string> split_options(std::string_view text, cl_int code);

} // namespace runnel
