// What a .br file and its includes hold, once they have been read.
#pragma once

#include "brook/compiler/host_code.h"
#include "brook/compiler/macros.h"
#include "brook/compiler/translate.h"

#include <memory>
#include <set>

namespace runnel::brcc {

struct File {
  File(const std::string &path, std::string_view bytes) : source(path, bytes) {}

  Source source;
  /// Those outside directives and kernels.
  Tokens host_tokens;
  /// They blank its kernels.
  std::vector<Edit> edits;
  /// It holds Brook+, so that its text takes the place of the #include. Otherwise it is left to the host's compiler.
  bool is_brook = false;
  File *parent = nullptr;
  /// The #include in the parent.
  Edit directive;
};

/// A typedef or a struct that kernels can use.
struct NamedType {
  std::string_view name;
  Type type;
  bool is_alias;
  File *file;
  /// They blank it, if it moves to the header.
  std::vector<Edit> edits;
  /// A typedef outside all conditions. Other declarations move only if a kernel's parameters need them.
  bool always_moves;
};

struct Program {
  /// The .br is the first, and an included file comes after its parent.
  std::deque<File> files;
  /// Holds the -D options.
  std::unique_ptr<File> command_line;
  Macros macros;
  TypeTable types;
  std::vector<NamedType> named_types;
  /// With prototypes, which calls may point to.
  std::vector<std::unique_ptr<Kernel>> declarations;
  KernelTable kernels;
  Diagnostics diagnostics;
};

/// Reads, parses and checks the first of the program's files, and those that it includes.
void scan(Program &program, const Options &options);

/// A kernel or a type, as it was written and with macros expanded.
struct Declaration {
  Tokens written, expanded;
  /// Why `expanded` is incomplete.
  std::optional<Diagnostic> expansion_failure;
  std::vector<Edit> blanks;
};

/// A kernel that `is_optional` is dropped if anything is wrong with it.
void add_kernel(Program &program, const Options &options, const Declaration &declaration, bool is_optional);
struct Surroundings {
  bool is_conditional, is_packed;
};
void add_type(Program &program, const Declaration &declaration, File &file, Surroundings surroundings);

void write_outputs(Program &program, const Options &options, Translation &translation);

} // namespace runnel::brcc
