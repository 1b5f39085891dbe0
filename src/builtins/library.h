#pragma once

#include <string_view>

namespace runnel::builtins {

/// The bitcode of the small module that defines a symbol of the library, or nothing if there is no such symbol.
std::string_view module_defining(std::string_view symbol);

} // namespace runnel::builtins
