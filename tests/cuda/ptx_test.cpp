// Makes PTX of the project's kernels on the mock driver, which passes it to ptxas where that is installed.
#include "common/scratch.h"
#include "kernels.h"
#include "mock_driver.h"

#include <filesystem>
#include <future>
#include <iostream>
#include <regex>
#include <sstream>
#include <thread>

namespace runnel::test {
namespace {

namespace fs = std::filesystem;

constexpr const char *kept_programs = RUNNEL_BUILD_DIR "/tests/programs";

class Ptx : public OnGpu {
protected:
  Ptx() { setenv("MOCK_CUDA_ASSEMBLES", "1", 1); }
  /// After a failure they stay, for a rerun under RUNNEL_LOG=1.
  static void TearDownTestSuite() {
    if (testing::UnitTest::GetInstance()->Passed()) fs::remove_all(kept_programs);
  }
};

/// The mock runs nothing, so any value of the right kind will do.
Memory set_any_argument(const Session &on, cl_kernel kernel, cl_uint index) {
  const std::string type = info_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  const auto space = info<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  Memory memory = type.starts_with("image") ? Memory(create(clCreateImage, on.context, 0, &format, &shape, nullptr))
                                            : on.zeros<char>(16);
  const std::vector<char> zeros(4096);
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
    set_argument(kernel, index, Local{64});
  else if (type == "sampler_t")
    set_argument(kernel, index,
                 Sampler(create(clCreateSampler, on.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST)));
  else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
    set_argument(kernel, index, memory);
  else
    for (size_t size = 1; size <= zeros.size() && clSetKernelArg(kernel, index, size, zeros.data()) != CL_SUCCESS;)
      ++size;
  return memory;
}

void launch(const Session &on, cl_kernel kernel, const Range &range) {
  std::deque<Memory> memories;
  for (cl_uint index = 0; index < info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); ++index)
    memories.push_back(set_any_argument(on, kernel, index));
  on.enqueue(kernel, range);
  on.finish();
}

/// Launches each kernel that fits a GPU, and returns how many do.
size_t launch_all(const Session &on, cl_program program, bool with_offset) {
  size_t launched = 0;
  std::istringstream names(info_text(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES));
  for (std::string name; std::getline(names, name, ';');) {
    SCOPED_TRACE(name);
    const Kernel kernel(create(clCreateKernel, program, name.c_str()));
    const auto group =
        info_list<size_t>(clGetKernelWorkGroupInfo, kernel, on.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (group[0] * group[1] * group[2] > 1024 || group[2] > 64 ||
        info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, on.device, CL_KERNEL_LOCAL_MEM_SIZE) >
            info<cl_ulong>(clGetDeviceInfo, on.device, CL_DEVICE_LOCAL_MEM_SIZE))
      continue;
    EXPECT_NO_THROW(launch(on, kernel,
                           group[0]      ? Range{group, group}
                           : with_offset ? Range{{256}, {}, {1}}
                                         : Range{{256, 256}}));
    ++launched;
  }
  return launched;
}

using Build = Program (*)(const Session &on, const fs::path &file, size_t number);

/// Makes PTX of every kernel in the files, on all cores.
void compile_all(const std::vector<fs::path> &files, Build build) {
  const size_t before = mock_counts.modules;
  std::atomic<size_t> next = 0, kernels = 0;
  std::vector<std::future<void>> workers(std::thread::hardware_concurrency());
  for (std::future<void> &worker : workers)
    worker = std::async(std::launch::async, [&] {
      const Session on(0, gpus().front());
      for (size_t number = 0; (number = next++) < files.size();) {
        SCOPED_TRACE(files[number]);
        if (const Program program = build(on, files[number], number))
          kernels += launch_all(on, program, number % 4 == 0);
      }
    });
  for (std::future<void> &worker : workers) worker.get();
  EXPECT_GE(mock_counts.modules - before, kernels);
  std::cout << "PTX of " << kernels << " kernels in " << files.size() << " programs\n";
}

std::vector<fs::path> files_in(std::initializer_list<fs::path> folders, const char *extension) {
  std::vector<fs::path> files;
  for (const fs::path &folder : folders)
    for (std::error_code absent; const fs::path &file : fs::directory_iterator(folder, absent))
      if (file.extension() == extension) files.push_back(file);
  std::ranges::sort(files);
  return files;
}

TEST_F(Ptx, EveryKernelThatTheTestsHaveUsedCompiles) {
  const std::vector<fs::path> files = files_in({kept_programs}, ".bin");
  if (files.empty()) GTEST_SKIP() << "no other test has run since this one last did";
  compile_all(files, [](const Session &on, const fs::path &file, size_t) {
    const std::string binary = contents_of(file);
    const size_t size = binary.size();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    Program program(create(clCreateProgramWithBinary, on.context, 1, &on.device, &size, &bytes, nullptr));
    if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS) return program;
    // A kernel may require the CPU's size of sub-group.
    const std::string log = on.build_log(program);
    EXPECT_NE(log.find("intel_reqd_sub_group_size"), std::string::npos) << log;
    return Program();
  });
}

TEST_F(Ptx, EveryKernelFileCompiles) {
  const fs::path root = RUNNEL_SOURCE_DIR;
  const std::vector<fs::path> files =
      files_in({root / "tests/cases", root / "tests/debug/kernels", root / "bench/kernels", root / "examples"}, ".cl");
  EXPECT_GT(files.size(), 30U);
  compile_all(files, [](const Session &on, const fs::path &file, size_t number) {
    const char *language = file.parent_path().parent_path().filename() == "debug" ? " -cl-std=CL3.0" : "";
    return on.build(contents_of(file),
                    std::string(number % 3 ? "-cl-kernel-arg-info" : "-cl-kernel-arg-info -g") + language);
  });
}

std::string ptx_of(const Session &on, const std::string &body, const std::string &options) {
  const fs::path folder = fs::path(getenv("XDG_CACHE_HOME")) / "temps";
  fs::remove_all(folder);
  const std::string source = "_Pragma(\"OPENCL EXTENSION cl_khr_fp16 : enable\") kernel void run(global float *out, "
                             "global const float *in) {\nsize_t i = get_global_id(0);" +
                             body + "}";
  launch(on,
         on.kernel(source, "run", "-cl-std=CL3.0 -cl-kernel-arg-info -save-temps=" + folder.string() + " " + options),
         {{1 << 16}});
  const std::vector<fs::path> files = files_in({folder}, ".ptx");
  return files.empty() ? "" : contents_of(files.front());
}

struct Expectation {
  const char *body;
  const char *pattern;
  ptrdiff_t count;
  const char *options = "";
};

TEST_F(Ptx, HasTheInstructionsThatItShould) {
  const Expectation expectations[] = {
      {"out[i] = in[i] * 2;", R"(ld\.global\.nc)", 1},
      {"out[i] = min(min((int)in[i], -(int)in[0]), (int)in[1]);", R"(neg\.s32)", 0},
      {"out[i] = (short)abs(((global short *)in)[i]) % 3;", R"(abs\.s16)", 0},
      {"out[i] = abs_diff((uchar)in[i], (uchar)in[i + 1]);", R"(sad\.u32)", 1},
      {"out[i] = sub_group_reduce_add(in[i]);", R"(shfl\.sync)", 6},
      {"out[i] = in[i] / in[0] + sqrt(in[1]);", R"(approx|div\.full)", 0},
      {"out[get_local_id(0)] = native_exp(in[i]);", R"(ex2\.approx)", 1},
      {"float square = in[i] * in[i]; out[get_local_id(0)] = square + 1;", R"(fma|mul\.f32)", 0},
      {"out[get_local_id(0)] = in[i] + 1;", R"(add\.rn\.ftz)", 1, "-cl-denorms-are-zero"},
      {"out[i] = work_group_reduce_add(in[i]);", R"(\.shared .*\[272\])", 1},
      {"atomic_fetch_add((global atomic_int *)out, 1);", R"(fence\.sc\.gpu)", 1},
      {"out[i] = to_local((float *)in + 1) != 0; printf(\"%s\", \"text\");", R"(\.func)", 1},
      {R"(asm("{ cvt.rn.f32.u64 %0, %1; mov.u32 %0, %laneid; }" : "=f"(out[i]) : "l"(i));)",
       R"(u64 %r\d+, %rd\d+; mov.u32 %r\d+, %laneid;)", 1},
      {"\n\nout[get_local_id(0)] = 1;", R"(\.loc\s+1 4 22)", 1, "-g"},
      {"((global char *)out)[get_local_id(0)] = as_int(in[i] + 1);", R"(st\.global\.b8\s+\S+ %low)", 1},
      {"local int l[9]; int *p = l + get_local_id(0); *p = 1; barrier(0); out[i] = p[1];", R"((ld|st)\.shared)", 2},
      {"int a[30] = {}; a[i % 30] = 1; out[get_local_id(0)] = a[(int)in[0]];", R"(st\.local\.b8)", 0},
      {"*(global half *)out = *(global half *)in + (half)1;", "ftz", 0, "-cl-denorms-are-zero"},
      {"float4 v = in[i]; out[i] = __builtin_log10f(v.x) + __builtin_elementwise_pow(v, v).y + sin(v.z) + "
       "__builtin_sinf(v.w);",
       R"(\.extern \.func)", 0},
      // Votes find a collective's members only where threads may be apart. Otherwise they are the whole warp.
      {"out[i] = sub_group_ballot(1).x + sub_group_shuffle(in[i], 3);", R"(activemask|vote|shfl.*, -1;)", 2},
      {"if (i > in[0]) return; for (int k = 0; k < in[1]; k++) out[i] += sub_group_shuffle(in[i], k);", "vote", 0},
      {"while (atomic_inc((global int *)out) < i) {} out[i] = sub_group_shuffle(in[i], 3);", R"(shfl.*, -1;)", 1},
      {"out[i] = i % 3 ? sub_group_shuffle(in[i], 1) : sub_group_shuffle(in[i], 3);", R"(vote.*, -1;|shfl.*, %r\d+;)",
       3},
      {"for (;;) if (in[i++]) { *out = sub_group_shuffle(in[i], 1); break; }", R"(shfl.*, %r\d+;)", 1},
      {"if (i % 3) out[i] = sub_group_shuffle(in[i], 1); barrier(0);", R"(vote.*, -1;)", 2},
      {"out[get_local_id(0)] = (int)in[i];", R"(cvt\.rzi\.s32|setp\.nan)", 1},
      {"out[get_local_id(0)] = convert_uchar_rte(in[i]);", R"(cvt\.rni\.s32|min\.)", 1},
      {"for (int k = 0; k < 4; k++) out[i] = in[i] * k;", R"(mul\.rn\.f32)", 1, "-cl-opt-disable"},
      {"out[i] = 1;", R"(\.version 9\.0\s+\.target sm_90a)", 1},
      {"out[i] = 1;", R"(\.loc\s|debug)", 0},
  };
  const Session on = session();
  for (const auto &[body, pattern, count, options] : expectations) {
    const std::string ptx = ptx_of(on, body, options);
    const std::regex expression(pattern);
    EXPECT_EQ(std::distance(std::sregex_iterator(ptx.begin(), ptx.end(), expression), {}), count) << body << "\n"
                                                                                                  << ptx;
  }
}

[[noreturn]] void exit_with_loads_in_hot_code(const char *body) {
  setenv("RUNNEL_SPECIALISE", "always", 1);
  const std::string ptx = ptx_of(Session(0, gpus().front()), body, "");
  const std::regex load(R"(ld\.global\.nc)");
  std::exit(static_cast<int>(std::distance(std::sregex_iterator(ptx.begin(), ptx.end(), load), {})));
}

TEST(HotPtx, RunsFourWorkItemsInLockStepUnlessTheyPartWays) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_with_loads_in_hot_code("out[i] = in[i] * 2;"), testing::ExitedWithCode(4 + 1), "");
  EXPECT_EXIT(exit_with_loads_in_hot_code("for (int k = 0; k < in[i]; k++) out[i] += k;"), testing::ExitedWithCode(1),
              "");
}

[[noreturn]] void print_ptx_for(const char *capability, const char *cuda_version) {
  setenv("MOCK_CUDA_CAPABILITY", capability, 1);
  setenv("MOCK_CUDA_VERSION", cuda_version, 1);
  std::cerr << ptx_of(Session(0, gpus().front()), "", "");
  std::exit(0);
}

TEST(PtxDialect, IsTheNewestThatTheCardAndItsDriverHave) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScopedVariable unassembled("MOCK_CUDA_ASSEMBLES", "0");
  const testing::ExitedWithCode succeeds(0);
  EXPECT_EXIT(print_ptx_for("7", "12010"), succeeds, "version 8.1\n.target sm_70\n");
  EXPECT_EXIT(print_ptx_for("9", "12060"), succeeds, "version 8.5\n.target sm_90a\n");
  EXPECT_EXIT(print_ptx_for("12", "12080"), succeeds, "version 8.7\n.target sm_120a\n");
  EXPECT_EXIT(print_ptx_for("14", "15000"), succeeds, "version 9.0\n.target sm_121\n");
}

TEST_F(Ptx, AHelperThatAConstantLeavesUncalledStopsNoCompile) {
  const Session on = session();
  const Kernel kernel = on.kernel(R"(
    __attribute__((noinline)) void inner(int *a, int *b) { *a += *b; }
    __attribute__((noinline)) int outer(int x, int wants) {
      int a = x, b = 2;
      if (wants) inner(&a, &b);
      return a;
    }
    kernel void run(global int *out) { out[0] = outer(out[1], 0) + outer(out[2], 0); })",
                                  "run", "-cl-kernel-arg-info");
  testing::internal::CaptureStderr();
  launch(on, kernel, {{1}});
  EXPECT_EQ(testing::internal::GetCapturedStderr().find("gets simpler code"), std::string::npos);
}

TEST_F(Ptx, TheCpuRefusesAGpusBinaryWithInlineAssembly) {
  const Program program = session().build(common_kernels, "-cl-std=CL3.0");
  const auto size = info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char *bytes = binary.data();
  CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void *>(&bytes), nullptr));
  for (cl_device_id device : {gpus().front(), cpu_device()}) {
    const Session on(0, device);
    const Program loaded(create(clCreateProgramWithBinary, on.context, 1, &device, &size, &bytes, nullptr));
    EXPECT_EQ(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr),
              device == cpu_device() ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS);
  }
}

} // namespace
} // namespace runnel::test
