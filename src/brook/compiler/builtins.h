#pragma once

#include <cstdint>
#include <string_view>

namespace runnel::brcc {

/// A built-in function. Its arguments are first brought to one type, T.
///
/// The code is OpenCL C in which $0 to $2 are the arguments, $T is T, $F is T with float components, and $E is an int
/// variable as wide as T. `[+...]` repeats its text for each component, with that operator in between.
struct Builtin {
  enum Result : uint8_t { Same, Component, Int, Position, Nothing };

  std::string_view name;
  unsigned arguments;
  std::string_view code;
  /// If there is none, integers become floats.
  std::string_view integer_code;
  Result result = Same;
  /// If there is any, a last argument is assigned this.
  std::string_view written;

  bool needs_group() const { return name == "syncGroup" || name == "instanceInGroup"; }
};

const Builtin *find_builtin(std::string_view name);

/// Whether the code of any built-in calls an OpenCL function of this name.
bool is_called_by_builtins(std::string_view name);

} // namespace runnel::brcc
