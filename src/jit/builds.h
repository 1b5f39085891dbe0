#pragma once

#include "jit/client.h"
#include "protocol/build_request.h"

#include <span>
#include <string_view>

/// The entry points that make a program's unit. Whatever befalls the compiler is a failure with a log.
namespace runnel::jit {

/// clBuildProgram, from source and from a binary.
compiler::Result build(std::string_view source, std::string_view options, const compiler::Dialect &dialect);
compiler::Result build(std::shared_ptr<const compiler::Unit> binary, std::string_view options,
                       const compiler::Dialect &dialect);
/// clCompileProgram.
compiler::Result compile(std::string_view source, std::string_view options, std::span<const compiler::Header> headers,
                         const compiler::Dialect &dialect);
/// Either of those, from SPIR-V.
compiler::Result translate(compiler::Step step, compiler::IntermediateCode spirv, std::string_view options,
                           const compiler::Dialect &dialect);
/// clLinkProgram.
compiler::Result link(std::span<const std::shared_ptr<const compiler::Unit>> inputs, std::string_view options,
                      const compiler::Dialect &dialect);

/// For the requests that a device makes as it loads a program, whose failure is the build's too.
template <class Request> typename Request::Reply ask_for_build(const Request &request) try {
  return ask(request).reply;
} catch (const CompilerFailure &failure) {
  throw Error(CL_BUILD_PROGRAM_FAILURE, failure.what());
}

} // namespace runnel::jit
