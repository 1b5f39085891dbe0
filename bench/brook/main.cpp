// Times Brook+ kernels beside the same kernels in OpenCL C, and a sum beside the machine's read bandwidth.
// BRT_RUNTIME picks the device. It exits with 1 if the two sides' results differ.
#include "kernels.h"
#include "readers.h"

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <functional>

namespace {

constexpr char by_hand[] = R"(
kernel void map(float k, global const float *x, global const float *b, global float *y) {
  int i = get_global_id(0);
  y[i] = k * x[i] + b[i];
}
kernel void stencil(int n, global const float *g, global float *o) {
  int x = get_global_id(0), y = get_global_id(1);
  o[y * n + x] = 0.2f * (g[y * n + x] + g[y * n + max(x - 1, 0)] + g[y * n + min(x + 1, n - 1)] +
                         g[max(y - 1, 0) * n + x] + g[min(y + 1, n - 1) * n + x]);
}
kernel void product(int n, global const float *a, global const float *b, global float *c) {
  int x = get_global_id(0), y = get_global_id(1);
  float total = 0;
  for (int k = 0; k < n; k++) total += a[y * n + k] * b[k * n + x];
  c[y * n + x] = total;
}
kernel void read_all(global const float4 *from, global float *never) {
  float4 v = from[get_global_id(0)];
  if (v.x + v.y + v.z + v.w < 0) *never = 1;
})";

using Work = std::function<void()>;

/// The best times in milliseconds. They take turns, and for long enough that the driver recompiles hot kernels.
std::vector<double> race(const std::vector<Work> &runners) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> best(runners.size(), INFINITY);
  for (const auto end = Clock::now() + std::chrono::seconds(3); Clock::now() < end;)
    for (size_t i = 0; i < 4 * runners.size(); ++i) {
      const auto start = Clock::now();
      runners[i / 4]();
      best[i / 4] = std::min(best[i / 4], std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    }
  return best;
}

std::vector<float> numbers(size_t count) {
  std::vector<float> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = i * 7 % 11;
  return values;
}

brook::Stream<float> square(unsigned side, const std::vector<float> &values) {
  const unsigned extents[] = {side, side};
  const brook::Stream<float> stream(2, extents);
  stream.read(values.data());
  return stream;
}

class Bench {
public:
  explicit Bench(const cl::Device &device)
      : device_(device), context_(device), queue_(context_, device), program_(context_, by_hand, true) {}

  using Stream = brook::Stream<float>;
  template <class Scalar>
  void compare(const char *title, unsigned side, const char *name, Scalar scalar,
               const std::function<void(const Stream &, const Stream &, const Stream &)> &call) {
    std::vector<float> values = numbers(size_t{side} * side), ours(values.size()), theirs(values.size());
    const Stream a = square(side, values), b = square(side, values), result = square(side, values);
    cl::Kernel kernel(program_, name);
    kernel.setArg(0, scalar);
    std::vector<cl::Buffer> buffers;
    for (cl_uint i = 1; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
      kernel.setArg(i, buffers.emplace_back(buffer(values)));
    const cl::NDRange range = std::is_integral_v<Scalar> ? cl::NDRange(side, side) : cl::NDRange(values.size());
    const std::vector<double> times =
        race({[&] { call(a, b, result), result.finish(); }, [&] { launch(kernel, range); }});

    result.write(ours.data());
    cl::copy(queue_, buffers.back(), theirs.begin(), theirs.end());
    agree &= !result.error() && ours == theirs;
    std::printf("| %s | %.3f | %.3f | %.2f |\n", title, times[0], times[1], times[0] / times[1]);
  }

  void compare_sum(unsigned side) {
    std::vector<float> values(size_t{side} * side, 1);
    const Stream stream = square(side, values);
    const cl::Buffer from = buffer(values);
    cl::Kernel kernel(program_, "read_all");
    for (const cl_uint index : {0, 1}) kernel.setArg(index, from);
    float total = 0;
    std::vector<Work> runners = {[&] { sum(stream, total); }, [&] { launch(kernel, values.size() / 4); }};
    if (device_.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU) {
      runners.push_back(start_readers(values.size(), device_.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()));
    }
    const std::vector<double> times = race(runners);
    const double fastest_read = *std::min_element(times.begin() + 1, times.end()), megabytes = 4e-6 * values.size();
    agree &= total == static_cast<float>(values.size());
    std::printf("\nA sum of %zu floats: %.3f ms, %.1f GB/s, which is %.0f%% of the read bandwidth of %.1f GB/s\n",
                values.size(), times[0], megabytes / times[0], 100 * fastest_read / times[0], megabytes / fastest_read);
  }

  bool agree = true;

private:
  cl::Buffer buffer(std::vector<float> &values) {
    return {context_, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data()};
  }

  void launch(const cl::Kernel &kernel, const cl::NDRange &range) {
    queue_.enqueueNDRangeKernel(kernel, cl::NullRange, range);
    queue_.finish();
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
};

/// The one that libbrook uses.
cl::Device find_device() {
  unsigned count = 0;
  const brook::Device *chosen = brook::useDevices(nullptr, 0, &count);
  std::vector<cl::Platform> platforms;
  std::vector<cl::Device> devices;
  cl::Platform::get(&platforms);
  for (const cl::Platform &platform : platforms)
    if (chosen && platform.getInfo<CL_PLATFORM_NAME>() == "Runnel")
      platform.getDevices(strcmp(chosen->getType(), "cpu") == 0 ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU, &devices);
  if (devices.empty()) throw std::runtime_error("Runnel is not among the OpenCL drivers: use `runnel run`");
  return devices[0];
}

} // namespace

int main() try {
  const cl::Device device = find_device();
  Bench bench(device);
  std::printf("%s\n\n| Kernel | Brook+, ms | OpenCL C, ms | Ratio |\n|---|--:|--:|--:|\n",
              device.getInfo<CL_DEVICE_NAME>().c_str());
  constexpr int side = 2048, n = 512;

  bench.compare("Map, 2048 x 2048", side, "map", 3.0f, [](auto &a, auto &b, auto &c) { map(3, a, b, c); });
  bench.compare("Stencil, 2048 x 2048", side, "stencil", side, [](auto &a, auto &, auto &c) { stencil(a, c); });
  bench.compare("Stencil, float positions", side, "stencil", side, [](auto &a, auto &, auto &c) { old_stencil(a, c); });
  bench.compare("Matrix product, 512 x 512", n, "product", n, [](auto &a, auto &b, auto &c) { product(n, a, b, c); });
  bench.compare("Matrix product, float positions", n, "product", n,
                [](auto &a, auto &b, auto &c) { old_product(n, a, b, c); });
  bench.compare_sum(4096);
  if (!bench.agree) std::fputs("The results differ.\n", stderr);
  return !bench.agree;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
