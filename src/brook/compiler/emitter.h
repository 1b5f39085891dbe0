#pragma once

#include "brook/compiler/checker.h"

#include <set>

namespace runnel::brcc {

/// Writes a checked kernel as an OpenCL C function, in the form that brook/KernelInterface.h describes.
class Emitter {
public:
  Emitter(const Kernel &kernel, const KernelTable &kernels, bool marks_lines)
      : kernel_(kernel), kernels_(kernels), marks_lines_(marks_lines) {}

  std::string function();
  /// A #line for the kernel's head, with the file's absolute path.
  std::string head_mark() const;
  /// The lines on which `function` put code.
  const std::set<size_t> &lines() const { return lines_; }

private:
  /// Something that can be read or assigned any number of times, once `setup` has run.
  struct Place {
    /// Empty, or expressions that each end with a comma.
    std::string setup;
    std::string text;
    /// As it is held there.
    Type type;
    /// Only for a stream's element, which has the host's layout.
    bool is_in_memory = false;
    /// Components of a vector in memory.
    std::string swizzle;
    /// If there is one, the element exists only if this holds.
    std::string guard;
    /// What goes before the `=` of an assignment.
    std::string gap = " ";
  };

  // emit_statements.cpp
  std::string parameter_list() const;
  std::string emit(const Statement &statement);
  std::string emit_loop(const Statement &loop);
  std::string emit_declaration(const Statement &statement);
  /// Of an expression that is part of no other.
  std::string emit_whole(const Expression &expression);
  /// Puts what follows at this line and column.
  std::string mark(Location where);
  std::string temporary(Type type);

  // emit_expressions.cpp. Each result binds as tightly as a name does.
  std::string emit(const Expression &expression);
  std::string emit_unary(const Expression &unary);
  std::string emit_binary(const Expression &binary);
  std::string emit_chain(const Expression &binary);
  std::string emit_list(const Expression &list);
  std::string emit_selection(const Expression &selection);
  std::string emit_assignment(const Expression &assignment);
  std::string emit_call(const Expression &call);
  std::string emit_builtin(const Expression &call);

  // emit_places.cpp
  Place place_of(const Expression &target, bool is_written);
  Place element_of(const Expression &index, bool is_written);
  std::vector<std::string> subscripts_of(const Expression &index, std::string &setup);
  static std::string read(const Place &place);
  std::string write(const Place &place, const std::string &value, Type type);
  static std::string position_of(const Variable *stream);

  const Kernel &kernel_;
  const KernelTable &kernels_;
  bool marks_lines_;
  std::set<size_t> lines_;
  std::string temporaries_;
  unsigned temporary_count_ = 0;
  /// The old values of the targets of the assignments that are being written.
  std::vector<std::string> current_;
};

} // namespace runnel::brcc
