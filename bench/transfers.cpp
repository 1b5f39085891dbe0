// Times transfers between the host and the first GPU of each platform, in turns. Prints microseconds, and the fastest
// other platform's time over Runnel's.
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

namespace {

cl_int status = CL_SUCCESS;

void check(cl_int result = status) {
  if (result == CL_SUCCESS) return;
  std::fprintf(stderr, "OpenCL error %d\n", result);
  std::exit(1);
}

struct Gpu {
  Gpu(std::string platform_name, cl_device_id device) : name(std::move(platform_name)) {
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check();
    queue = clCreateCommandQueue(context, device, 0, &status);
    check();
    const char *source = "kernel void touch(global uint *words) { ++*words; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    touch = clCreateKernel(program, "touch", &status);
    check();
  }

  std::string name;
  cl_context context;
  cl_command_queue queue;
  cl_kernel touch;
};

/// Runnel's comes first.
std::vector<Gpu> find_gpus() {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  check(clGetPlatformIDs(std::size(platforms), platforms, &count));
  std::vector<Gpu> gpus;
  for (cl_uint index = 0; index < std::min<size_t>(count, std::size(platforms)); ++index) {
    char name[256] = {};
    cl_device_id device = nullptr;
    check(clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, sizeof name, name, nullptr));
    if (clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_SUCCESS)
      gpus.emplace(name == std::string("Runnel") ? gpus.begin() : gpus.end(), name, device);
  }
  if (gpus.empty()) check(CL_DEVICE_NOT_FOUND);
  return gpus;
}

/// A buffer on one GPU, with plain and pinned host memory of its size.
struct Bench {
  Bench(const Gpu &on, size_t bytes)
      : gpu(on), size(bytes), buffer(create(0)), staging(create(CL_MEM_ALLOC_HOST_PTR)),
        pinned(static_cast<unsigned *>(map(staging))), plain(size / sizeof(unsigned)) {
    std::iota(plain.begin(), plain.end(), 0);
    std::ranges::copy(plain, pinned);
  }
  Bench(const Bench &) = delete;
  ~Bench() {
    unmap(staging, pinned);
    check(clFinish(gpu.queue));
    clReleaseMemObject(staging);
    clReleaseMemObject(buffer);
  }

  cl_mem create(cl_mem_flags flags, void *contents = nullptr) const {
    cl_mem memory = clCreateBuffer(gpu.context, flags, size, contents, &status);
    return check(), memory;
  }
  void *map(cl_mem memory) const {
    constexpr cl_map_flags both = CL_MAP_READ | CL_MAP_WRITE;
    void *bytes = clEnqueueMapBuffer(gpu.queue, memory, CL_TRUE, both, 0, size, 0, nullptr, nullptr, &status);
    return check(), bytes;
  }
  void unmap(cl_mem memory, void *bytes) const {
    check(clEnqueueUnmapMemObject(gpu.queue, memory, bytes, 0, nullptr, nullptr));
  }
  void write(const void *from, cl_bool blocking) const {
    check(clEnqueueWriteBuffer(gpu.queue, buffer, blocking, 0, size, from, 0, nullptr, nullptr));
  }
  void read(void *to) const {
    check(clEnqueueReadBuffer(gpu.queue, buffer, CL_TRUE, 0, size, to, 0, nullptr, nullptr));
  }
  /// A driver may put a transfer off until a kernel needs the bytes.
  void use(cl_mem memory) const {
    check(clSetKernelArg(gpu.touch, 0, sizeof(cl_mem), static_cast<void *>(&memory)));
    check(clEnqueueTask(gpu.queue, gpu.touch, 0, nullptr, nullptr));
    check(clFinish(gpu.queue));
  }

  const Gpu &gpu;
  size_t size;
  cl_mem buffer;
  cl_mem staging;
  unsigned *pinned;
  std::vector<unsigned> plain;
};

struct Row {
  const char *name;
  void (*action)(Bench &);
};

constexpr Row rows[] = {
    {"write, use", [](Bench &b) { b.write(b.plain.data(), CL_FALSE), b.use(b.buffer); }},
    {"blocking write, use", [](Bench &b) { b.write(b.plain.data(), CL_TRUE), b.use(b.buffer); }},
    {"read", [](Bench &b) { b.read(b.plain.data()); }},
    {"pinned write, use", [](Bench &b) { b.write(b.pinned, CL_FALSE), b.use(b.buffer); }},
    {"pinned read", [](Bench &b) { b.read(b.pinned); }},
    {"map, unmap, use", [](Bench &b) { b.unmap(b.buffer, b.map(b.buffer)), b.use(b.buffer); }},
    {"create, use, release",
     [](Bench &b) {
       cl_mem memory = b.create(CL_MEM_COPY_HOST_PTR, b.plain.data());
       b.use(memory);
       clReleaseMemObject(memory);
     }},
};

/// The median of at least three runs, and of a fiftieth of a second, after one that does not count.
double microseconds(const Row &row, Bench &bench) {
  using Clock = std::chrono::steady_clock;
  row.action(bench);
  std::vector<double> times;
  for (const auto end = Clock::now() + std::chrono::milliseconds(20); times.size() < 3 || Clock::now() < end;) {
    const Clock::time_point start = Clock::now();
    row.action(bench);
    times.push_back(std::chrono::duration<double, std::micro>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// Prints each platform's best of three turns, and returns the ratio.
double compare(const Row &row, std::deque<Bench> &benches) {
  std::vector<double> best(benches.size(), INFINITY);
  for (int round = 0; round < 3; ++round)
    for (size_t index = 0; index < benches.size(); ++index)
      best[index] = std::min(best[index], microseconds(row, benches[index]));
  const double ratio = best.size() > 1 ? *std::min_element(best.begin() + 1, best.end()) / best[0] : NAN;
  std::printf("%-22s%8zu", row.name, benches[0].size >> 10);
  for (const double time : best) std::printf("%14.1f", time);
  std::printf("%8.2f\n", ratio);
  return ratio;
}

} // namespace

int main() {
  const std::vector<Gpu> gpus = find_gpus();
  std::printf("%-22s%8s", "microseconds", "KiB");
  for (const Gpu &gpu : gpus) std::printf("%14.13s", gpu.name.c_str());
  std::printf("%8s\n", "ratio");
  std::vector<double> ratios;
  for (const size_t kibibytes : {4, 64, 1 << 10, 16 << 10, 256 << 10}) {
    std::deque<Bench> benches;
    for (const Gpu &gpu : gpus) benches.emplace_back(gpu, kibibytes << 10);
    for (const Row &row : rows) ratios.push_back(compare(row, benches));
  }
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  std::printf("geomean %.2fx, worst %.2fx\n", std::exp(logarithms / ratios.size()), std::ranges::min(ratios));
}
