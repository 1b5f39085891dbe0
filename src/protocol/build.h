#pragma once

#include "protocol/unit.h"

#include <memory>

namespace runnel::compiler {

/// The language that a device accepts.
struct Dialect {
  std::vector<std::string> extensions; ///< cl_khr_fp64 and the like.
  std::vector<std::string> features;   ///< __opencl_c_images and the like.
  bool inline_assembly = false;
  std::vector<uint32_t> sub_group_sizes; ///< Those that a kernel may require.
};

struct Header {
  std::string name;
  std::string source;
};

/// A SPIR-V module, with the values that the program has given to its specialisation constants.
struct IntermediateCode {
  struct Specialisation {
    uint32_t id = 0;
    uint64_t bits = 0;
  };

  std::string bytes;
  std::vector<Specialisation> specialisations;
};

struct Result {
  cl_int status = CL_SUCCESS;       ///< What the matching entry point returns.
  std::string log;                  ///< Never empty after a failure.
  std::shared_ptr<const Unit> unit; ///< Null after a failure.
};

} // namespace runnel::compiler
