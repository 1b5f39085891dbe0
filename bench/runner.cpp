// Runs one kernel on the CPU device of the only visible driver, and prints its timings and a digest of its output.
//   bench-runner FILE SEED SECONDS    with the evaluated launch lines on standard input
//   bench-runner                      prints the driver's name and version, and the device's name
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void require(cl_int status, const std::string &what) {
  if (status != CL_SUCCESS) throw std::runtime_error(what + " returned " + std::to_string(status));
}
#define CHECKED(call) require(call, #call)

template <class Visit> void with_type(const std::string &name, Visit visit) {
  if (name == "float")
    visit(float{});
  else if (name == "double")
    visit(double{});
  else if (name == "int")
    visit(int32_t{});
  else if (name == "uint")
    visit(uint32_t{});
  else if (name == "ulong")
    visit(uint64_t{});
  else if (name == "uchar")
    visit(uint8_t{});
  else if (name == "char")
    visit(int8_t{});
  else
    throw std::runtime_error("unknown type " + name);
}

/// Reads "zero", "random A B" (uniform in [A, B)) or "ramp A B" (element i is A * i, plus up to B).
std::vector<char> make_data(const std::string &type, size_t count, std::istream &words, std::mt19937_64 &random) {
  std::string fill;
  double a = 0, b = 0;
  words >> fill >> a >> b;
  std::vector<char> bytes;
  with_type(type, [&]<class T>(T) {
    bytes.resize(count * sizeof(T));
    if (fill == "zero") return;
    const bool ramp = fill == "ramp";
    for (size_t i = 0; i < count; ++i) {
      const double unit = static_cast<double>(random() >> 11) * 0x1p-53;
      const T value = static_cast<T>(ramp ? a * i + unit * b : a + unit * (b - a));
      std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
    }
  });
  return bytes;
}

template <class Query, class... Subject> std::string info_text(Query query, Subject... subject) {
  size_t size = 0;
  CHECKED(query(subject..., 0, nullptr, &size));
  std::vector<char> text(size + 1);
  CHECKED(query(subject..., size, text.data(), nullptr));
  return text.data();
}

struct Output {
  cl_mem memory;
  std::string type;
  size_t bytes, image_side;
};

cl_device_type wanted_device_type() {
  const char *wanted = std::getenv("BENCH_DEVICE");
  return wanted && wanted == std::string("gpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

class Benchmark {
public:
  // It refuses to choose between platforms, so that a run can never time the wrong driver.
  Benchmark() {
    cl_uint count = 0;
    CHECKED(clGetPlatformIDs(1, &platform_, &count));
    if (count != 1) throw std::runtime_error("the ICD loader shows several platforms");
    CHECKED(clGetDeviceIDs(platform_, wanted_device_type(), 1, &device_, nullptr));
    cl_int status = CL_SUCCESS;
    context_ = clCreateContext(nullptr, 1, &device_, nullptr, nullptr, &status);
    require(status, "clCreateContext");
    queue_ = clCreateCommandQueue(context_, device_, 0, &status);
    require(status, "clCreateCommandQueue");
  }

  void describe() const {
    std::cout << info_text(clGetPlatformInfo, platform_, CL_PLATFORM_NAME) << '\n'
              << info_text(clGetDeviceInfo, device_, CL_DRIVER_VERSION) << '\n'
              << info_text(clGetDeviceInfo, device_, CL_DEVICE_NAME) << '\n';
  }

  void build(const std::string &source) {
    cl_int status = CL_SUCCESS;
    const char *text = source.c_str();
    cl_program program = clCreateProgramWithSource(context_, 1, &text, nullptr, &status);
    require(status, "clCreateProgramWithSource");
    if (clBuildProgram(program, 1, &device_, "", nullptr, nullptr) != CL_SUCCESS)
      throw std::runtime_error(info_text(clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
    kernel_ = clCreateKernel(program, "run", &status);
    require(status, "clCreateKernel");
  }

  void prepare(std::istream &lines, uint64_t seed) {
    std::mt19937_64 random(seed);
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      read_line(words, random);
    }
    CHECKED(clFinish(queue_));
  }

  double timed_run() const {
    const double start = now();
    for (size_t i = 0; i < launches_; ++i)
      CHECKED(clEnqueueNDRangeKernel(queue_, kernel_, global_.size(), nullptr, global_.data(),
                                     local_.empty() ? nullptr : local_.data(), 0, nullptr, nullptr));
    CHECKED(clFinish(queue_));
    return now() - start;
  }

  void print_digests() const {
    for (const Output &output : outputs_) print_digest(output);
  }

private:
  void read_line(std::istream &words, std::mt19937_64 &random) {
    std::string kind, type;
    size_t count = 0;
    double number = 0;
    words >> kind;
    if (kind == "global" || kind == "group") {
      while (words >> count) (kind == "global" ? global_ : local_).push_back(count);
    } else if (kind == "launches") {
      words >> launches_;
    } else if (kind == "local" && words >> count) {
      add_argument(count, nullptr);
    } else if (kind == "value" && words >> type >> number) {
      with_type(type, [&]<class T>(T value) { add_argument(sizeof(T), &(value = static_cast<T>(number))); });
    } else if ((kind.starts_with("in") || kind.starts_with("out")) && words >> type >> count) {
      const size_t side = kind.ends_with("_image") ? count : 0;
      std::vector<char> data = make_data(type, side ? side * side * 4 : count, words, random);
      cl_mem memory = create_memory(data, type, side);
      add_argument(sizeof(cl_mem), static_cast<const void *>(&memory));
      if (kind.starts_with("out")) outputs_.push_back({memory, type, data.size(), side});
    } else {
      throw std::runtime_error("cannot understand the launch line \"" + kind + " ...\"");
    }
  }

  void add_argument(size_t size, const void *value) { CHECKED(clSetKernelArg(kernel_, arguments_++, size, value)); }

  cl_mem create_memory(std::vector<char> &data, const std::string &type, size_t side) const {
    const cl_image_format format{CL_RGBA, type == "float" ? cl_uint{CL_FLOAT} : cl_uint{CL_UNORM_INT8}};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, side, side};
    cl_int status = CL_SUCCESS;
    cl_mem memory = side ? clCreateImage(context_, CL_MEM_COPY_HOST_PTR, &format, &shape, data.data(), &status)
                         : clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, data.size(), data.data(), &status);
    require(status, "creating a memory object");
    CHECKED(clEnqueueMigrateMemObjects(queue_, 1, &memory, 0, 0, nullptr, nullptr));
    return memory;
  }

  /// A hash of the bytes, then 61 interleaved sums of magnitudes for comparing within a tolerance.
  void print_digest(const Output &output) const {
    std::string bytes(output.bytes, '\0');
    const size_t origin[3] = {}, region[3] = {output.image_side, output.image_side, 1};
    if (output.image_side)
      CHECKED(
          clEnqueueReadImage(queue_, output.memory, CL_TRUE, origin, region, 0, 0, bytes.data(), 0, nullptr, nullptr));
    else
      CHECKED(clEnqueueReadBuffer(queue_, output.memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
    double sums[61] = {};
    with_type(output.type, [&](auto value) {
      for (size_t i = 0; i < bytes.size() / sizeof value; ++i) {
        std::memcpy(&value, &bytes[i * sizeof value], sizeof value);
        sums[i % std::size(sums)] += std::fabs(static_cast<double>(value));
      }
    });
    std::cout << "digest " << std::hash<std::string>{}(bytes);
    for (const double sum : sums) std::cout << ' ' << sum;
    std::cout << '\n';
  }

  cl_platform_id platform_ = nullptr;
  cl_device_id device_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  cl_kernel kernel_ = nullptr;
  cl_uint arguments_ = 0;
  std::vector<size_t> global_, local_;
  size_t launches_ = 1;
  std::vector<Output> outputs_;
};

void measure(const char *file, uint64_t seed, double budget) {
  std::ostringstream source;
  source << std::ifstream(file).rdbuf();
  const double started = now();
  Benchmark benchmark;
  const double ready = now();
  benchmark.build(source.str());
  const double built = now();
  benchmark.prepare(std::cin, seed);
  const double first = benchmark.timed_run();
  benchmark.print_digests();

  std::vector<double> times;
  const double deadline = now() + budget;
  do times.push_back(benchmark.timed_run());
  while (now() < deadline || (times.size() < 5 && times.back() < budget));
  std::ranges::sort(times);
  const double run = times[times.size() / 4]; // The lower quartile resists a noisy neighbour.
  // Some drivers generate code at the first launch, so its excess counts as build time.
  std::cout << "times " << ready - started << ' ' << built - ready + std::max(0.0, first - run) << ' ' << run << '\n';
}

} // namespace

int main(int count, char **words) {
  try {
    std::cout.precision(17);
    if (count == 1)
      Benchmark().describe();
    else if (count == 4)
      measure(words[1], std::stoull(words[2]), std::stod(words[3]));
    else
      throw std::runtime_error("this program is for scripts/bench to run");
    return 0;
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
