#pragma once

#include <span>
#include <string_view>

namespace runnel::api {

/// An entry of clGetExtensionFunctionAddress.
struct ExtensionFunction {
  template <class Function>
  ExtensionFunction(std::string_view name, Function *function)
      : name(name), address(reinterpret_cast<void *>(function)) {}

  std::string_view name;
  void *address;
};
#define EXTENSION_FUNCTION(function) ExtensionFunction(#function, function)
using ExtensionFunctions = std::span<const ExtensionFunction>;

ExtensionFunctions unified_memory_functions();
ExtensionFunctions command_buffer_functions();
/// The clCommand* functions.
ExtensionFunctions recording_functions();

} // namespace runnel::api
