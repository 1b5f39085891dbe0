// How Brook+ names and types are written in OpenCL C.
#pragma once

#include "brook/compiler/syntax.h"

#include <set>

namespace runnel::brcc {

/// The same name, unless OpenCL C or the generated code needs it. No two names get the same result.
std::string device_name(std::string_view name);
std::string device_name(const Variable &variable);

/// In a variable.
std::string value_type(Type type);
/// Names the type in the macros that libbrook uses.
std::string type_tag(Type type);
/// In a stream, where the host's layout holds: a struct of scalars.
std::string memory_type(Type type);

std::string zero(Type type);
/// `value` must bind as tightly as a name does. So does the result.
std::string converted(const std::string &value, Type from, Type to);

/// `memory` and `value` are repeated for each scalar, so they must have no side effects.
std::string load(Type type, const std::string &memory);
/// `gap` goes before each `=`, which is where debuggers and the checker place a store.
std::string store(Type type, const std::string &memory, const std::string &value, const std::string &gap = " ");

/// What all kernels of a file need: helpers, the structs, and memory forms of the types that are `passed`.
std::string device_prelude(const std::deque<Record> &records, const std::set<Type> &passed);

} // namespace runnel::brcc
