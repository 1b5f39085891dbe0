#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace runnel::brcc {

/// The text of one file, with plain line ends and no byte order mark.
class Source {
public:
  Source(std::string name, std::string_view bytes);
  Source(const Source &) = delete;

  struct Position {
    std::string_view file;
    size_t line, column;
    std::string_view line_text;
  };
  Position position(size_t offset) const;
  /// Heeds a #line: the line after the one at `offset` gets this number, and this file's name unless it is empty.
  void renumber(size_t offset, size_t line, std::string file);

  const std::string name, text;

private:
  struct Numbering {
    size_t first_index, line;
    std::string file;
  };
  size_t line_index(size_t offset) const;

  std::vector<size_t> line_starts_;
  std::vector<Numbering> numberings_;
};

struct Location {
  const Source *source = nullptr;
  size_t offset = 0;

  Source::Position position() const { return source->position(offset); }
};

struct Diagnostic {
  Location where;
  std::string message;
  bool is_error = true;

  /// `file:line:column: error: message`, the source line, and a caret.
  std::string rendered() const;
};
using Diagnostics = std::vector<Diagnostic>;

/// What `fail` throws.
struct Mistake : std::exception {
  explicit Mistake(Diagnostic diagnostic) : diagnostic(std::move(diagnostic)) {}
  Diagnostic diagnostic;
};

template <class... Args> [[noreturn]] void fail(Location where, fmt::format_string<Args...> message, Args &&...args) {
  throw Mistake({where, fmt::format(message, std::forward<Args>(args)...)});
}

bool has_errors(const Diagnostics &diagnostics);

namespace limits {
/// Of brackets, statements, macro arguments, includes, structs and calls of sub-kernels, each.
constexpr unsigned nesting = 200;
/// Operators or `else if`s in a row.
constexpr unsigned chain = 1000;
constexpr size_t file_bytes = 64 << 20;
/// Tokens that come from macros and included files.
constexpr size_t tokens = 4'000'000;
constexpr unsigned struct_scalars = 1024;
} // namespace limits

} // namespace runnel::brcc
