#pragma once

#include "runtime/context.h"
#include "runtime/observer.h"
#include "support/error.h"

#include <type_traits>

// The files of this room define OpenCL's global functions in terms of these two namespaces.
namespace runnel::api {}
using namespace runnel;
using namespace runnel::api;

namespace runnel::api {

/// Whose callback hears of the current call's error. lookup() sets it.
extern constinit thread_local const Context *error_context;

/// Reports the exception being handled, to the log and to error_context, and returns its error code.
cl_int report_exception(const char *function) noexcept;

/// Runs the body of an entry point that returns an error code.
template <class Body> cl_int guard(const char *function, Body &&body) noexcept {
  cl_int status = CL_SUCCESS;
  try {
    body();
  } catch (...) {
    status = report_exception(function);
  }
  error_context = nullptr;
  return status;
}

/// Runs the body of an entry point that returns a handle or a pointer, which is null after an error.
template <class Body> auto guard(const char *function, cl_int *errcode_ret, Body &&body) noexcept {
  std::invoke_result_t<Body> result = nullptr;
  const cl_int status = guard(function, [&] { result = body(); });
  if constexpr (std::is_convertible_v<decltype(result), Handle *>)
    if (observer && result) observer->created(function, *result);
  if (errcode_ret) *errcode_ret = status;
  return result;
}

/// The object behind a handle, or null if it is not a live T of this driver's.
template <class T, class HandleStruct> T *try_lookup(HandleStruct *handle) {
  if (!handle || handle->dispatch != Handle::dispatch_table) return nullptr;
  const ObjectKind kind = handle->kind;
  return kind == T::traits.kind || kind == T::traits.other_kind ? static_cast<T *>(handle) : nullptr;
}

template <class T, class HandleStruct> T &lookup(HandleStruct *handle) {
  T *object = try_lookup<T>(handle);
  require(object, T::traits.invalid_code, "{} is not a valid {}", static_cast<void *>(handle), T::traits.noun);
  if (!error_context) {
    if constexpr (std::is_same_v<T, Context>)
      error_context = object;
    else if constexpr (requires { object->context(); })
      error_context = &object->context();
  }
  return *object;
}

/// Also requires the object to belong to the context.
template <class T, class HandleStruct> T &lookup(HandleStruct *handle, const Context &context) {
  T &object = lookup<T>(handle);
  require(&object.context() == &context, CL_INVALID_CONTEXT, "the {} belongs to another context", T::traits.noun);
  return object;
}

/// The whole of a clRetain* function.
template <class T, class HandleStruct> cl_int retain(const char *function, HandleStruct *handle) {
  return guard(function, [&] {
    lookup<T>(handle).retain_for_user();
    if (observer) observer->retained(*handle);
  });
}

/// The whole of a clRelease* function.
template <class T, class HandleStruct> cl_int release(const char *function, HandleStruct *handle) {
  return guard(function, [&] {
    T &object = lookup<T>(handle);
    if (observer) observer->released(static_cast<Handle *>(handle));
    require(object.release_for_user(), T::traits.invalid_code, "the {} has been released more often than retained",
            T::traits.noun);
  });
}

} // namespace runnel::api
