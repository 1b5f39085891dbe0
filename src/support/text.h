// Text for people to read, and for compilers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace runnel {

/// Such as "1 launch" or "2 launches".
std::string counted(uint64_t count, std::string_view noun);

/// Without the control characters that would command a terminal.
std::string printable(std::string_view text);

/// For C, C++ or OpenCL C. Whatever the bytes are, they stay inside the literal.
std::string string_literal(std::string_view bytes);
/// The same as adjacent literals, each on a new line. One ends after each line of the text, or at `longest` bytes.
std::string string_literals(std::string_view bytes, size_t longest = std::string_view::npos);

} // namespace runnel
