// Times transfers between the host and the first GPU of the only platform. Prints a name and microseconds on each line.
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <vector>

namespace {

cl_int status = CL_SUCCESS;

void check(cl_int result = status) {
  if (result == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", result);
  std::exit(1);
}

/// The median of at least five runs, and of a twentieth of a second, after three that do not count.
void report(const char *name, size_t size, const std::function<void()> &action) {
  using Clock = std::chrono::steady_clock;
  for (int run = 0; run < 3; ++run) action();
  std::vector<double> times;
  double total = 0;
  while (times.size() < 5 || total < 50'000) {
    const Clock::time_point start = Clock::now();
    action();
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
    total += times.back();
  }
  std::ranges::sort(times);
  std::printf("%s_%zuKiB %.2f\n", name, size >> 10, times[times.size() / 2]);
}

void time_size(cl_context context, cl_command_queue queue, cl_kernel touch, size_t size) {
  cl_mem buffer = clCreateBuffer(context, 0, size, nullptr, &status);
  check();
  cl_mem staging = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, size, nullptr, &status);
  check();
  const auto map = [&](cl_mem memory) {
    void *bytes =
        clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr, nullptr, &status);
    return check(), bytes;
  };
  // A driver may put a transfer off until a kernel needs the bytes.
  check(clSetKernelArg(touch, 0, sizeof(cl_mem), static_cast<void *>(&buffer)));
  const auto use = [&] {
    check(clEnqueueTask(queue, touch, 0, nullptr, nullptr));
    check(clFinish(queue));
  };
  std::vector<unsigned> plain(size / sizeof(unsigned));
  std::iota(plain.begin(), plain.end(), 0);
  void *pinned = map(staging);
  for (void *host : {static_cast<void *>(plain.data()), pinned}) {
    report(host == pinned ? "write_pinned" : "write", size, [&] {
      check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, host, 0, nullptr, nullptr));
      use();
    });
    report(host == pinned ? "read_pinned" : "read", size,
           [&] { check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, host, 0, nullptr, nullptr)); });
  }
  report("map_and_back", size, [&] {
    check(clEnqueueUnmapMemObject(queue, buffer, map(buffer), 0, nullptr, nullptr));
    use();
  });
  check(clEnqueueUnmapMemObject(queue, staging, pinned, 0, nullptr, nullptr));
  check(clFinish(queue));
  clReleaseMemObject(staging);
  clReleaseMemObject(buffer);
}

} // namespace

int main() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check();
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check();
  const char *source = "kernel void touch(global uint *words) { ++*words; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel touch = clCreateKernel(program, "touch", &status);
  check();
  for (size_t size = 4 << 10; size <= 256 << 20; size *= 16) time_size(context, queue, touch, size);
}
