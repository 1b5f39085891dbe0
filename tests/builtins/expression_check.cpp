#include "expression_check.h"

#include "common/harness.h"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace runnel::test {
namespace {

/// Operands and results lie in columns, each with room for `count` values of the widest type.
constexpr size_t slot_bytes = 8;

std::string kernel_source(const ExpressionCheck &check, const std::vector<Expression> &expressions) {
  std::ostringstream source;
  source << "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
         << "typedef " << check.operand_types[0].name << " T;\n";
  if (check.width == 1)
    source << "#define WIDE(name) name\n#define vload(i, p) (p)[i]\n#define vstore(v, i, p) (p)[i] = (v)\n";
  else
    source << "#define WIDE(name) name##" << check.width << '\n';
  source << check.preamble << "\nkernel void run(global ulong *out, global const ulong *in, ulong count) {\n"
         << "size_t i = get_global_id(0);\n";
  for (size_t k = 0; k < check.operand_types.size(); k++) {
    const char *type = check.operand_types[k].name;
    source << "WIDE(" << type << ") " << "xyz"[k] << " = WIDE(vload)(i, (global const " << type << " *)(in + count * "
           << k << "));\n";
  }
  for (size_t k = 0; k < expressions.size(); k++)
    source << "WIDE(vstore)((" << expressions[k].source << "), i, (global " << expressions[k].type.name
           << " *)(out + count * " << k << "));\n";
  source << "}\n";
  return source.str();
}

std::string worst_failure(const ExpressionCheck &check, const Expression &expression, const char *results) {
  double worst = expression.ulps;
  std::ostringstream report;
  bool compared = false;
  for (size_t i = 0; i < check.operands.size(); i++) {
    const auto [x, y, z] = check.operands[i];
    const std::optional<Exact> expected = expression.reference(x, y, z);
    if (!expected) continue;
    compared = true;
    const Exact actual = expression.type.load(results + i * expression.type.bits / 8);
    const double error = expression.type.error_in_ulps(actual, *expected);
    if (error <= worst || fabsl(actual - *expected) <= expression.absolute_error) continue;
    worst = error;
    report.str("");
    report << std::setprecision(20) << expression.source << " of " << check.operand_types[0].name << " at width "
           << check.width << " is " << actual << ", not " << *expected << " (" << error << " ulps), for " << x << ", "
           << y << ", " << z << '\n';
  }
  return compared ? report.str() : expression.source + " was never compared\n";
}

} // namespace

std::string ExpressionCheck::failures(const std::vector<Expression> &expressions) const {
  const size_t items = (operands.size() + width - 1) / width, count = items * width, column = count * slot_bytes;
  std::vector<char> input(operand_types.size() * column);
  for (size_t i = 0; i < operands.size(); i++) {
    const std::array values{operands[i].x, operands[i].y, operands[i].z};
    for (size_t k = 0; k < values.size(); k++)
      operand_types[k].store(values[k], &input[k * column + i * operand_types[k].bits / 8]);
  }

  const Session session;
  const Memory output = session.zeros<char>(expressions.size() * column);
  const Kernel kernel = session.kernel(kernel_source(*this, expressions), "run", options);
  session.run(kernel, {{items}}, output, session.buffer(input), cl_ulong{count});
  const std::vector<char> results = session.read<char>(output);

  std::string report;
  for (size_t k = 0; k < expressions.size(); k++) report += worst_failure(*this, expressions[k], &results[k * column]);
  return report;
}

} // namespace runnel::test
