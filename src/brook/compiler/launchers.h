// The C++ through which the host calls a kernel.
#pragma once

#include "brook/compiler/syntax.h"

namespace runnel::brcc {

std::string host_type(Type type);

/// For P.h: the class and the object of 1.3 and later. The object is hidden where the macro `hider` is defined.
std::string kernel_class(const Kernel &kernel, const std::string &hider);
/// The functions of the old dialect, which are also what a .br's own host code calls.
std::string kernel_prototypes(const Kernel &kernel);
/// For P.cpp: the definitions of both.
std::string kernel_launchers(const Kernel &kernel);
/// For P_gpu.h. `pieces` are C++ expressions for its OpenCL C.
std::string kernel_description(const Kernel &kernel, const std::string &pieces);

} // namespace runnel::brcc
