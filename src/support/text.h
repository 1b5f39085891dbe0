// Text for people to read, and for compilers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace runnel {

/// Such as "1 launch" or "2 launches".
std::string counted(uint64_t count, std::string_view noun);

/// Whatever could command a terminal or reorder its text is spelt out, as in \x1b: control characters but for tabs and
/// newlines, overrides of direction, and bytes that are not UTF-8. A carriage return that ends a line is dropped.
std::string printable(std::string_view text);
/// The same for a name, which must not start a line of its own.
std::string printable_name(std::string_view name);

/// A C++ symbol as its source spells it. DPC++ names a kernel after a type. Any other name stays as it is.
std::string demangled(std::string_view name);

/// As printable(), for the text or an attribute of an HTML element.
std::string as_markup(std::string_view text);

/// For C, C++ or OpenCL C. Whatever the bytes are, they stay inside the literal.
std::string string_literal(std::string_view bytes);
/// The same as adjacent literals, each on a new line. One ends after each line of the text, or at `longest` bytes.
std::string string_literals(std::string_view bytes, size_t longest = std::string_view::npos);

} // namespace runnel
