#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

/// A thin layer over the public OpenCL API. Whatever fails unexpectedly throws, which fails the test.
namespace runnel::test {

/// Points the ICD loader at this build's driver alone, and gives it an empty cache that goes with this object.
class PrivateDriver {
public:
  PrivateDriver();
  PrivateDriver(const PrivateDriver &) = delete;
  ~PrivateDriver();

private:
  std::string cache_;
};

void check(cl_int status, const char *what);
#define CHECK_CL(call) ::runnel::test::check(call, #call)

/// Owns one reference, and converts to the plain handle.
template <class T, cl_int (*release)(T)> class Owned {
public:
  Owned() = default;
  explicit Owned(T handle) : handle_(handle) {}
  Owned(Owned &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Owned &operator=(Owned &&other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() { reset(); }

  operator T() const { return handle_; }
  T get() const { return handle_; }
  /// As a list of one.
  const T *address() const { return &handle_; }
  /// For a function to store a new handle in.
  T *out() {
    reset();
    return &handle_;
  }
  void reset() {
    if (handle_) release(std::exchange(handle_, nullptr));
  }

private:
  T handle_ = nullptr;
};

using Device = Owned<cl_device_id, clReleaseDevice>;
using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Memory = Owned<cl_mem, clReleaseMemObject>;
using Sampler = Owned<cl_sampler, clReleaseSampler>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Event = Owned<cl_event, clReleaseEvent>;

/// Calls a function whose last parameter is errcode_ret: `Sampler s(create(clCreateSampler, context, ...))`.
template <class Function, class... Args> auto create(Function function, Args &&...args) {
  cl_int status = CL_INVALID_VALUE;
  const auto result = function(std::forward<Args>(args)..., &status);
  check(status, "creating an object");
  return result;
}

/// The error code of such a call that is meant to fail, and so to return null.
template <class Function, class... Args> cl_int creation_error(Function function, Args &&...args) {
  cl_int status = CL_SUCCESS;
  return function(std::forward<Args>(args)..., &status) ? CL_SUCCESS : status;
}

/// The answer of a clGet*Info function: `info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID)`.
template <class T, class Function, class... Args> std::vector<T> info_list(Function function, const Args &...args) {
  size_t size = 0;
  check(function(args..., 0, nullptr, &size), "asking for an answer's size");
  if (size % sizeof(T) != 0) throw std::runtime_error("the answer has another type");
  std::vector<T> answer(size / sizeof(T));
  if (size) check(function(args..., size, static_cast<void *>(answer.data()), nullptr), "asking for an answer");
  return answer;
}
template <class T, class Function, class... Args> T info(Function function, const Args &...args) {
  const std::vector<T> answer = info_list<T>(function, args...);
  if (answer.size() != 1) throw std::runtime_error("the answer has another size");
  return answer[0];
}
template <class Function, class... Args> std::string info_text(Function function, const Args &...args) {
  const std::vector<char> answer = info_list<char>(function, args...);
  if (answer.empty() || answer.back() != '\0') throw std::runtime_error("the answer is not a C string");
  return {answer.begin(), answer.end() - 1};
}

/// A `local` argument of this size.
struct Local {
  size_t bytes;
};

void set_argument(cl_kernel kernel, cl_uint index, Local local);
template <class T> void set_argument(cl_kernel kernel, cl_uint index, const T &value) {
  check(clSetKernelArg(kernel, index, sizeof(T), static_cast<const void *>(&value)), "clSetKernelArg");
}
/// Each is a value, a Memory, a Sampler or a Local.
template <class... Args> void set_arguments([[maybe_unused]] cl_kernel kernel, const Args &...args) {
  [[maybe_unused]] cl_uint index = 0;
  (set_argument(kernel, index++, args), ...);
}

struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local;  ///< Empty for the driver's choice.
  std::vector<size_t> offset; ///< Empty for none.
};

cl_platform_id runnel_platform();
cl_device_id cpu_device();
/// The CPU, or the first GPU under RUNNEL_DEVICES=gpu.
cl_device_id default_device();
std::vector<cl_device_id> all_devices();

/// A context and a queue on one device.
struct Session {
  explicit Session(cl_command_queue_properties properties = 0, cl_device_id on = default_device());

  /// Not yet built.
  Program program(const std::string &source) const;
  /// Throws the log if the build fails.
  Program build(const std::string &source, const std::string &options = "") const;
  std::string build_log(cl_program program) const;
  Kernel kernel(const std::string &source, const char *name, const std::string &options = "") const;

  /// Starts as a copy of `contents`, or as zeros.
  Memory buffer_of_bytes(size_t size, const void *contents = nullptr, cl_mem_flags flags = 0) const;
  template <class T> Memory buffer(const std::vector<T> &contents) const {
    return buffer_of_bytes(contents.size() * sizeof(T), contents.data());
  }
  template <class T> Memory zeros(size_t count) const { return buffer_of_bytes(count * sizeof(T)); }
  /// The whole buffer, after all that has been enqueued.
  template <class T> std::vector<T> read(cl_mem buffer) const {
    std::vector<T> contents(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    read_bytes(buffer, contents.size() * sizeof(T), contents.data());
    return contents;
  }
  void read_bytes(cl_mem buffer, size_t size, void *destination) const;

  /// With the arguments as they are, and without waiting.
  Event enqueue(cl_kernel kernel, const Range &range, const std::vector<cl_event> &waits = {}) const;
  /// Sets the arguments, launches and waits: `session.run(kernel, {{1024}, {64}}, out, 3.0f, Local{256})`.
  template <class... Args> void run(cl_kernel kernel, const Range &range, const Args &...args) const {
    set_arguments(kernel, args...);
    enqueue(kernel, range);
    finish();
  }
  void finish() const;

  cl_device_id device;
  Context context;
  Queue queue;
};

} // namespace runnel::test
