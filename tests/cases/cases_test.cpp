// Runs each .cl file of this folder on every device. They are modelled on faults of other drivers.
#include "case_file.h"
#include "common/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>

namespace runnel::test {
namespace {

std::vector<std::filesystem::path> case_files() {
  std::vector<std::filesystem::path> files;
  for (const auto &entry : std::filesystem::directory_iterator(RUNNEL_SOURCE_DIR "/tests/cases"))
    if (entry.path().extension() == ".cl") files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

Memory create_memory(const Session &session, CaseArgument argument) {
  if (argument.kind == CaseArgument::Buffer) return session.buffer(argument.bytes);
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, argument.image_width, argument.image_height};
  return Memory(create(clCreateImage, session.context, CL_MEM_COPY_HOST_PTR, &format, &shape, argument.bytes.data()));
}

/// The bits of each element, so that a mismatch is shown by element.
std::vector<uint64_t> elements(const std::vector<char> &bytes, size_t size) {
  std::vector<uint64_t> values(bytes.size() / size);
  for (size_t i = 0; i < values.size(); ++i) std::memcpy(&values[i], &bytes[i * size], size);
  return values;
}

void run_launch(const Session &session, cl_kernel kernel, const CaseFile &file, const CaseLaunch &launch) {
  SCOPED_TRACE(launch.name);
  std::map<unsigned, Memory> memories;
  for (const auto &[position, input] : launch.inputs) {
    if (input.kind == CaseArgument::Value)
      CHECK_CL(clSetKernelArg(kernel, position, input.bytes.size(), input.bytes.data()));
    else
      set_argument(kernel, position, memories[position] = create_memory(session, input));
  }
  session.enqueue(kernel, {file.global_size, file.local_size});
  ASSERT_FALSE(launch.outputs.empty());
  for (const auto &[position, expected] : launch.outputs)
    EXPECT_EQ(elements(session.read<char>(memories.at(position)), expected.element_size),
              elements(expected.bytes, expected.element_size))
        << "in argument " << position;
}

class Cases : public testing::TestWithParam<std::filesystem::path> {};

TEST_P(Cases, GiveTheExpectedResults) {
  const CaseFile file = read_case_file(GetParam());
  ASSERT_FALSE(file.launches.empty());
  for (cl_device_id device : all_devices()) {
    const Session session(0, device);
    const Kernel kernel = session.kernel(file.source, file.kernel_name.c_str());
    for (const CaseLaunch &launch : file.launches) run_launch(session, kernel, file, launch);
  }
}

INSTANTIATE_TEST_SUITE_P(File, Cases, testing::ValuesIn(case_files()), [](const auto &info) {
  std::string name = info.param.stem();
  std::ranges::replace(name, '-', '_');
  return name;
});

} // namespace
} // namespace runnel::test
