#include "runtime/failure.h"

#include "runtime/context.h"
#include "runtime/observer.h"
#include "support/error.h"
#include "support/log.h"

#include <cstdio>

namespace runnel {
namespace {

const char *error_name(cl_int code) {
#define NAME(constant)                                                                                                 \
  case constant: return #constant
  switch (code) {
    NAME(CL_DEVICE_NOT_FOUND);
    NAME(CL_DEVICE_NOT_AVAILABLE);
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    NAME(CL_OUT_OF_RESOURCES);
    NAME(CL_OUT_OF_HOST_MEMORY);
    NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
    NAME(CL_MEM_COPY_OVERLAP);
    NAME(CL_IMAGE_FORMAT_MISMATCH);
    NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED);
    NAME(CL_BUILD_PROGRAM_FAILURE);
    NAME(CL_MAP_FAILURE);
    NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    NAME(CL_COMPILE_PROGRAM_FAILURE);
    NAME(CL_LINK_PROGRAM_FAILURE);
    NAME(CL_DEVICE_PARTITION_FAILED);
    NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    NAME(CL_INVALID_VALUE);
    NAME(CL_INVALID_DEVICE_TYPE);
    NAME(CL_INVALID_PLATFORM);
    NAME(CL_INVALID_DEVICE);
    NAME(CL_INVALID_CONTEXT);
    NAME(CL_INVALID_QUEUE_PROPERTIES);
    NAME(CL_INVALID_COMMAND_QUEUE);
    NAME(CL_INVALID_HOST_PTR);
    NAME(CL_INVALID_MEM_OBJECT);
    NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    NAME(CL_INVALID_IMAGE_SIZE);
    NAME(CL_INVALID_SAMPLER);
    NAME(CL_INVALID_BINARY);
    NAME(CL_INVALID_BUILD_OPTIONS);
    NAME(CL_INVALID_PROGRAM);
    NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    NAME(CL_INVALID_KERNEL_NAME);
    NAME(CL_INVALID_KERNEL_DEFINITION);
    NAME(CL_INVALID_KERNEL);
    NAME(CL_INVALID_ARG_INDEX);
    NAME(CL_INVALID_ARG_VALUE);
    NAME(CL_INVALID_ARG_SIZE);
    NAME(CL_INVALID_KERNEL_ARGS);
    NAME(CL_INVALID_WORK_DIMENSION);
    NAME(CL_INVALID_WORK_GROUP_SIZE);
    NAME(CL_INVALID_WORK_ITEM_SIZE);
    NAME(CL_INVALID_GLOBAL_OFFSET);
    NAME(CL_INVALID_EVENT_WAIT_LIST);
    NAME(CL_INVALID_EVENT);
    NAME(CL_INVALID_OPERATION);
    NAME(CL_INVALID_BUFFER_SIZE);
    NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    NAME(CL_INVALID_PROPERTY);
    NAME(CL_INVALID_IMAGE_DESCRIPTOR);
    NAME(CL_INVALID_COMPILER_OPTIONS);
    NAME(CL_INVALID_LINKER_OPTIONS);
    NAME(CL_INVALID_DEVICE_PARTITION_COUNT);
    NAME(CL_INVALID_SPEC_ID);
    NAME(CL_INVALID_COMMAND_BUFFER_KHR);
    NAME(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR);
    NAME(CL_INVALID_MUTABLE_COMMAND_KHR);
    NAME(CL_MAX_SIZE_RESTRICTION_EXCEEDED);
  default: return "unknown error";
  }
#undef NAME
}

} // namespace

cl_int report_failure(const char *where, const std::exception_ptr &failure, const Context *context) noexcept {
  const auto report = [&](cl_int code, const char *reason) {
    char message[2048]; // Not on the heap, which may be what ran out.
    std::snprintf(message, sizeof message, "%s: %s: %s", where, error_name(code), reason);
    if (log_enabled()) write_to_stderr(message);
    if (observer) observer->failed(where, code, error_name(code), reason);
    if (context) context->notify(message);
    return code;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const Error &error) {
    return report(error.code(), error.what());
  } catch (const std::bad_alloc &) {
    return report(CL_OUT_OF_HOST_MEMORY, "out of memory");
  } catch (const std::length_error &) {
    return report(CL_OUT_OF_HOST_MEMORY, "a size is larger than memory");
  } catch (const std::exception &error) {
    return report(CL_OUT_OF_RESOURCES, error.what());
  } catch (...) {
    return report(CL_OUT_OF_RESOURCES, "a function of the application's threw an exception");
  }
}

} // namespace runnel
