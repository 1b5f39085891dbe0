#pragma once

#include "protocol/build.h"

namespace runnel::compiler {

/// Which entry point is called.
enum class Step : uint8_t { Build, Compile, Link };

constexpr cl_int failure_code(Step step) {
  return step == Step::Build     ? CL_BUILD_PROGRAM_FAILURE
         : step == Step::Compile ? CL_COMPILE_PROGRAM_FAILURE
                                 : CL_LINK_PROGRAM_FAILURE;
}

/// Makes a unit from source or SPIR-V, or else from other units: an executable is verified, and objects are linked.
struct BuildRequest {
  static constexpr const char *name = "build";
  using Reply = Result;

  Step step = Step::Build;
  std::string options;
  Dialect dialect;
  std::string source;
  std::vector<Header> headers;
  std::vector<std::shared_ptr<const Unit>> inputs;
  IntermediateCode spirv;
};

} // namespace runnel::compiler
