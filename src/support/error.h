#pragma once

#include <CL/cl.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace runnel {

/// A failure that the user can act on: an OpenCL error code and its readable reason.
/// Never throw through LLVM's or Clang's frames, which are built without exceptions.
class Error : public std::runtime_error {
public:
  Error(cl_int code, const std::string &reason) : std::runtime_error(reason), code_(code) {}
  cl_int code() const { return code_; }

private:
  cl_int code_;
};

template <class... Args> [[noreturn]] void fail(cl_int code, fmt::format_string<Args...> reason, Args &&...args) {
  throw Error(code, fmt::format(reason, std::forward<Args>(args)...));
}

template <class... Args> void require(bool holds, cl_int code, fmt::format_string<Args...> reason, Args &&...args) {
  if (!holds) [[unlikely]]
    fail(code, reason, std::forward<Args>(args)...);
}

/// A fault of Runnel's own, reported as an error because the driver never takes its host down.
[[noreturn]] inline void internal_error(const std::string &what) {
  throw Error(CL_OUT_OF_RESOURCES, "internal error in Runnel, please report it: " + what);
}

} // namespace runnel
