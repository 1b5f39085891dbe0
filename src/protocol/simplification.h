// What `runnel reduce` asks of the compiler: ways to make a source smaller. An edit need not keep the source's meaning,
// nor even build, as the asker tests each one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace runnel::simplify {

struct Source {
  std::string text, options;
  std::string kernel; ///< The one that matters. If this is empty, all code does.
};

struct Replacement {
  uint64_t begin = 0, end = 0;
  std::string text;
};

struct Edit {
  std::vector<Replacement> replacements;
  std::optional<uint64_t> dropped_argument; ///< Of the kernel.
};

/// Of two replacements that overlap, only the one that starts first is made, or else the one that is listed first.
std::string with_replacements(std::string_view text, const std::vector<Replacement> &replacements);

enum class Pass : uint8_t {
  Declarations, ///< Deletes one at file scope.
  Directives,   ///< Deletes a comment or a directive, or keeps one branch of an #if.
  Outputs,      ///< Stores a value where it is made, and deletes what follows.
  Bodies,       ///< Makes a function return at once.
  Statements,   ///< Deletes one.
  Initialisers, ///< Makes a variable start as a constant.
  Unused,       ///< Deletes a local variable that nothing names.
  Nesting,      ///< Puts a branch or a body in the place of its statement.
  Values,       ///< Puts the value that an expression had in its place.
  Calls,        ///< Inlines a function that has one caller.
  Variables,    ///< Puts a variable's value where it is used.
  Expressions,  ///< Puts a constant or a part in an expression's place.
  Parameters,   ///< Deletes one that is not used.
  Elements,     ///< Deletes one from a list of initialisers.
  Types,        ///< Deletes a member that is not used, or spells out a typedef.
  Qualifiers,   ///< Deletes one, an attribute, or the comma at a list's end.
};

struct EditsRequest {
  static constexpr const char *name = "edits";
  static constexpr bool is_cached = false;
  /// Later code comes before earlier, as it is what uses that, and a whole before its parts.
  using Reply = std::vector<Edit>;

  Source source;
  Pass pass{};
  std::string probed; ///< For Values: what the probe left in its buffer.
};

struct Probe {
  static constexpr char unwritten = '\xa5';
  std::string text;
  uint64_t buffer_size = 0; ///< 0 if there is nothing to learn.
};

/// For a source whose kernel has one more parameter: a buffer, full of `unwritten`, for the values of its expressions.
struct ProbeRequest {
  static constexpr const char *name = "probe";
  static constexpr bool is_cached = false;
  using Reply = Probe;

  Source source;
};

struct Tidied {
  std::string text;
  uint64_t warnings = 0; ///< Those that may point to undefined behaviour.
};

struct TidyRequest {
  static constexpr const char *name = "tidy";
  static constexpr bool is_cached = false;
  using Reply = std::optional<Tidied>; ///< Nothing if it does not build.

  Source source;
  bool prunes = false; ///< Deletes what the kernel cannot reach.
  bool formats = false;
};

/// Runs the preprocessor, but leaves OpenCL's own macros, such as as_float, to the driver.
struct ExpandRequest {
  static constexpr const char *name = "expand";
  static constexpr bool is_cached = false;
  using Reply = std::optional<std::string>;

  Source source;
};

} // namespace runnel::simplify
