#include "test_case.h"

#include <fmt/core.h>

namespace runnel::random_kernels {
namespace {

std::string describe_sizes(const Launch::Sizes &sizes, unsigned dimensions) {
  std::string text;
  for (unsigned d = 0; d < dimensions; ++d) text += fmt::format("{}{}", d ? "x" : "", sizes[d]);
  return text;
}

std::string describe_launch(const TestCase &test, size_t number) {
  const Launch &launch = test.launches[number];
  std::string text =
      fmt::format("// launch: global {}, group {}, offset {}", describe_sizes(launch.global, test.dimensions),
                  launch.driver_picks_group ? "NULL" : describe_sizes(launch.local, test.dimensions),
                  describe_sizes(launch.offset, test.dimensions));
  for (const Argument &argument : test.arguments) {
    const int64_t value = argument.values[number];
    if (argument.kind == Argument::Scalar) text += fmt::format(", {} = {}", argument.name, value);
    if (argument.kind == Argument::Memory && test.buffers[value].name != argument.name)
      text += fmt::format(", {} = {}", argument.name, test.buffers[value].name);
  }
  return text + '\n';
}

} // namespace

std::string describe(const TestCase &test, const Cuts &cuts) {
  std::string text = fmt::format("// options: \"{}\"\n// buffers:", test.build_options());
  for (const Buffer &buffer : test.buffers) text += fmt::format(" {}[{}]", buffer.name, buffer.count);
  text += '\n';
  for (size_t number = 0; number < test.launches.size(); ++number) text += describe_launch(test, number);
  return text + render(test.draft, cuts).source;
}

} // namespace runnel::random_kernels
