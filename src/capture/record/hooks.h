#pragma once

#include "capture/record/recorder.h"

namespace runnel::capture::record {

// Each puts its entry points into the layer's table. The loader fills the rest from the next table.
void hook_queues_and_events(cl_icd_dispatch &table);
void hook_memory(cl_icd_dispatch &table);
void hook_transfers(cl_icd_dispatch &table);
void hook_programs(cl_icd_dispatch &table);
void hook_kernels(cl_icd_dispatch &table);
void hook_extensions(cl_icd_dispatch &table);

/// Records a new buffer, which may be null, and gives it back.
cl_mem add_buffer(cl_mem buffer, cl_context context, cl_mem_flags flags, size_t size, void *host);
cl_program add_spirv_program(cl_program program, const void *code, size_t size);
/// The kernel's launches stay out of the recording until that argument is set again. Needs the recorder's lock.
void forget_argument(cl_kernel kernel, cl_uint index);

// What shared virtual memory and unified memory have in common.
struct Enqueue;
/// Makes the driver's call, with this for its `event`.
using DriverCall = std::function<cl_int(cl_event *)>;
void *add_svm(void *pointer, cl_context context, cl_svm_mem_flags flags, size_t size, bool is_unified);
void forget_svm(void *pointer);
void note_pointer_argument(cl_kernel kernel, cl_uint index, const void *pointer);
cl_int copy_svm(const Enqueue &enqueue, void *to, const void *from, size_t size, const DriverCall &call);
cl_int fill_svm(const Enqueue &enqueue, void *to, const void *pattern, size_t pattern_size, size_t size,
                const DriverCall &call);
/// A command that moves nothing that the recorder knows of.
cl_int pass_command(const Enqueue &enqueue, const DriverCall &call);

/// Keeps exceptions from the program. They come only from a lack of memory.
template <auto function> struct Guarded;
template <class Result, class... Args, Result (*function)(Args...)> struct Guarded<function> {
  static Result call(Args... args) {
    try {
      return function(args...);
    } catch (const std::exception &) {
      if constexpr (std::is_same_v<Result, cl_int>) {
        return CL_OUT_OF_HOST_MEMORY;
      } else {
        [[maybe_unused]] const auto last = std::get<sizeof...(Args) - 1>(std::tuple(args...));
        if constexpr (std::is_same_v<decltype(last), cl_int *const>)
          if (last) *last = CL_OUT_OF_HOST_MEMORY;
        return Result();
      }
    }
  }
};
template <auto function> constexpr auto guarded = &Guarded<function>::call;

/// Makes an entry point of a function that passes its parameters on as they are.
template <auto entry, class Body, class Result, class... Args> constexpr auto entry_point(Result (*)(Args...)) {
  return guarded<+[](Args... args) -> Result { return Body{}(next.*entry, args...); }>;
}
template <auto entry, class Body> void hook(cl_icd_dispatch &table, Body) {
  table.*entry = entry_point<entry, Body>(table.*entry);
}

/// Follows the program's references to one kind of object.
template <auto registry, auto retain, auto release> void count_references(cl_icd_dispatch &table) {
  hook<retain>(table, [](auto call, auto handle) {
    const cl_int status = call(handle);
    const auto lock = Recorder::get().lock();
    if (status == CL_SUCCESS) (Recorder::get().*registry).retain(handle);
    return status;
  });
  // The driver may give the handle to another thread's new object as soon as it is released.
  hook<release>(table, [](auto call, auto handle) {
    {
      const auto lock = Recorder::get().lock();
      (Recorder::get().*registry).release(handle);
    }
    return call(handle);
  });
}

} // namespace runnel::capture::record
