#pragma once

#include <CL/cl.h>

#include <exception>

namespace runnel {

class Context;

/// Gives the exception's reason to the log and to the callback of the context, if any. Returns its error code.
cl_int report_failure(const char *where, const std::exception_ptr &failure, const Context *context) noexcept;

} // namespace runnel
