#pragma once

#include "runtime/command_buffer.h"

namespace runnel::api {

/// A property list with its terminator, or nothing for null. Throws for a name that is not `known` or comes twice.
std::vector<cl_properties> checked_list(const cl_properties *properties, std::initializer_list<cl_properties> known);
/// Throws if the value has bits beyond `allowed`.
cl_bitfield bits_of(std::span<const cl_properties> list, cl_properties name, cl_bitfield allowed,
                    cl_bitfield otherwise = 0);

/// Nothing while the kernel lacks arguments.
std::optional<Command> command_of(const CommandBuffer &buffer, const MutableDispatch::Settings &settings);

} // namespace runnel::api
