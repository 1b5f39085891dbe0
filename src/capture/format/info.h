// Answers of clGet*Info functions: `info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS)`. A query that fails
// gives zero, or nothing.
#pragma once

#include <CL/cl.h>

#include <string>
#include <vector>

namespace runnel::capture {

template <class T, class Function, class... Args> T info(Function function, Args... args) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  return function(args..., sizeof(T), static_cast<void *>(&value), nullptr) == CL_SUCCESS ? value : T{};
}

template <class T, class Function, class... Args> std::vector<T> info_list(Function function, Args... args) {
  size_t size = 0;
  if (function(args..., 0, nullptr, &size) != CL_SUCCESS) return {};
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  std::vector<T> list(size / sizeof(T));
  if (list.empty() || function(args..., size, static_cast<void *>(list.data()), nullptr) != CL_SUCCESS) return {};
  return list;
}

template <class Function, class... Args> std::string info_text(Function function, Args... args) {
  std::vector<char> text = info_list<char>(function, args...);
  text.push_back('\0');
  return text.data();
}

} // namespace runnel::capture
