#pragma once

#include "support/error.h"

#include <memory>
#include <type_traits>

namespace brook::detail {

// An Error here holds a BRerror, or OpenCL's own negative code.
using runnel::Error;
using runnel::fail;
using runnel::require;

template <auto release> struct Releaser {
  void operator()(auto *handle) const { release(handle); }
};
template <class Handle, auto release> using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;
using Buffer = Owned<cl_mem, clReleaseMemObject>;
using Event = Owned<cl_event, clReleaseEvent>;
using DeviceKernel = Owned<cl_kernel, clReleaseKernel>;

/// The context's callback, which keeps the driver's reason for `check`.
void CL_CALLBACK note_reason(const char *reason, const void *, size_t, void *);
void check(cl_int status, const char *action);

/// Runnel's platform, or null.
cl_platform_id find_platform();

} // namespace brook::detail
