#include "jit/builds.h"

#include "support/log.h"

namespace runnel::jit {
namespace {

using namespace compiler;

Result result_of(const BuildRequest &request) try {
  auto [result, was_cached] = ask(request);
  if (was_cached) log("found the program in the cache");
  return std::move(result);
} catch (const Error &error) {
  return {failure_code(request.step), fmt::format("error: {}\n", error.what())};
}

} // namespace

Result build(std::string_view source, std::string_view options, const Dialect &dialect) {
  return result_of({Step::Build, std::string(options), dialect, std::string(source)});
}

Result build(std::shared_ptr<const Unit> binary, std::string_view options, const Dialect &dialect) {
  return result_of({.options = std::string(options), .dialect = dialect, .inputs = {std::move(binary)}});
}

Result compile(std::string_view source, std::string_view options, std::span<const Header> headers,
               const Dialect &dialect) {
  return result_of(
      {Step::Compile, std::string(options), dialect, std::string(source), {headers.begin(), headers.end()}});
}

Result translate(Step step, IntermediateCode spirv, std::string_view options, const Dialect &dialect) {
  return result_of({.step = step, .options = std::string(options), .dialect = dialect, .spirv = std::move(spirv)});
}

Result link(std::span<const std::shared_ptr<const Unit>> inputs, std::string_view options, const Dialect &dialect) {
  return result_of({Step::Link, std::string(options), dialect, {}, {}, {inputs.begin(), inputs.end()}});
}

} // namespace runnel::jit
