// Renders path_tracer.cl to a PNG file on the first OpenCL device. It is an ordinary OpenCL program.
//   path-tracer [FILE [SAMPLES]]
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <png.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <sstream>

namespace {

constexpr int width = 960, height = 540;

constexpr char source[] = {
#embed "path_tracer.cl" suffix(, 0)
};

cl::Program build_program() {
  try {
    return cl::Program(std::string(source), true);
  } catch (const cl::BuildError &error) {
    throw std::runtime_error(error.getBuildLog().front().second);
  }
}

void render(const char *path, int samples) {
  const std::string device = cl::Device::getDefault().getInfo<CL_DEVICE_NAME>();
  const auto start = std::chrono::steady_clock::now();
  cl::KernelFunctor<cl::Buffer, int, int, int> kernel(build_program(), "render");
  std::vector<cl_uchar4> pixels(width * height);
  const cl::Buffer picture(CL_MEM_WRITE_ONLY, pixels.size() * sizeof(cl_uchar4));
  kernel(cl::EnqueueArgs(cl::NDRange(width, height)), picture, width, height, samples);
  cl::copy(picture, pixels.begin(), pixels.end());
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

  png_image image{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
  // Given the path, libpng would remove whatever it failed to write to, a device too.
  const std::unique_ptr<FILE, int (*)(FILE *)> file(std::fopen(path, "wb"), std::fclose);
  if (!file || !png_image_write_to_stdio(&image, file.get(), 0, pixels.data(), 0, nullptr) || std::fflush(file.get()))
    throw std::runtime_error(std::string("cannot write ") + path);
  std::printf("%s: %d x %d pixels, %d paths each, compiled and rendered in %.2f s on %s\n", path, width, height,
              samples, taken.count(), device.c_str());
}

} // namespace

int main(int count, char **words) {
  try {
    int samples = 64;
    if (count > 3 || (count > 1 && words[1][0] == '-') ||
        (count == 3 && (!(std::istringstream(words[2]) >> samples) || samples < 1)))
      throw std::runtime_error("usage: path-tracer [FILE [SAMPLES]]");
    render(count > 1 ? words[1] : "path-tracer.png", samples);
    return 0;
  } catch (const cl::Error &error) {
    std::fprintf(stderr, "%s failed with error %d\n", error.what(), error.err());
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
