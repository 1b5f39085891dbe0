#pragma once

#include <span>
#include <string_view>

namespace runnel::compiler {

struct PreludeFile {
  std::string_view path;
  std::string_view text; ///< A zero byte follows it.
};

/// The headers that precede every program: Clang's opencl-c-base.h, and what Runnel adds.
std::span<const PreludeFile> prelude();

} // namespace runnel::compiler
