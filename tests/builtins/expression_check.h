#pragma once

#include "sampler.h"

#include <functional>
#include <optional>

namespace runnel::test {

/// OpenCL C that may use the operands x, y and z, x's scalar type T, and WIDE(name), which appends the vector width.
struct Expression {
  std::string source;
  Type type;
  /// Gives nothing where the specification allows any result.
  std::function<std::optional<Exact>(Exact x, Exact y, Exact z)> reference;
  double ulps = 0;
  /// An error no greater than this passes, however many ulps it is. If positive, so does either zero.
  double absolute_error = -1;
};

/// Runs expressions in one kernel, and compares each with its reference for all the operands.
struct ExpressionCheck {
  std::array<Type, 3> operand_types;
  std::vector<Operands> operands;
  int width = 1;
  std::string options;
  std::string preamble;

  explicit ExpressionCheck(const Type &type, size_t random_count = 2000)
      : operand_types{type, type, type}, operands(ValueSampler(type).operands(random_count)) {}

  /// A line for each expression that is wrong, with its worst operands.
  std::string failures(const std::vector<Expression> &expressions) const;
};

/// A reference, from a C++ expression of x, y and z.
#define REFERENCE(...)                                                                                                 \
  [=]([[maybe_unused]] Exact x, [[maybe_unused]] Exact y, [[maybe_unused]] Exact z) -> std::optional<Exact> {          \
    return __VA_ARGS__;                                                                                                \
  }

inline std::optional<Exact> only_if(bool defined, Exact value) { return defined ? std::optional(value) : std::nullopt; }

} // namespace runnel::test
