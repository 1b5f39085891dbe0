// Programs to record: capture-host SCENE [ARGUMENT...]. Each uses the first device, and fails if its results are wrong.
#include "common/extensions.h"
#include "common/scratch.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>
#include <sstream>
#include <thread>

using namespace runnel::test;

namespace {

using Words = std::vector<std::string>;
using Ints = std::vector<cl_int>;

Session open_session(cl_command_queue_properties properties = 0) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  CHECK_CL(clGetPlatformIDs(1, &platform, nullptr));
  CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return Session(properties, device);
}

void expect(bool holds, const char *what) {
  if (!holds) throw std::runtime_error(what);
}

/// An extension's function, with the type of `like`.
template <class Function> Function extension(const Session &session, Function /*like*/, const char *name) {
  const auto platform = info<cl_platform_id>(clGetDeviceInfo, session.device, CL_DEVICE_PLATFORM);
  return reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
}

Ints ramp(size_t count, cl_int first = 0) {
  Ints values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

const char *const triple = "kernel void triple(global int *x) { x[get_global_id(0)] *= 3; }";

/// SOURCE LAUNCHES [GROUP]: `run(global T *out, global const float *in, int launch)` over 1024 work-items.
void any_kernel(const Words &words) {
  const Session session = open_session();
  std::vector<float> input(1024);
  for (size_t i = 0; i < input.size(); ++i) input[i] = std::sqrt(static_cast<float>(i + 2));
  const Memory out(create(clCreateBuffer, session.context, 0, 1024 * 32, nullptr)), in = session.buffer(input);
  const char zero = 0;
  CHECK_CL(clEnqueueFillBuffer(session.queue, out, &zero, 1, 0, 1024 * 32, 0, nullptr, nullptr));
  const Kernel kernel = session.kernel(words.at(0), "run", "-cl-std=CL3.0");
  const size_t group = words.size() > 2 ? std::stoul(words[2]) : 64;
  for (int launch = 1; launch <= std::stoi(words.at(1)); ++launch) {
    set_arguments(kernel, out, in, launch);
    session.enqueue(kernel, {{1024}, group ? std::vector{group} : std::vector<size_t>{}});
  }
  session.read<char>(out);
}

/// STRIDE in-order|out-of-order LAUNCHES: the grid-stride sum into one of its own inputs, with no wait in between.
void grid_stride(const Words &words) {
  const Session session = open_session(words.at(1) == "out-of-order" ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  const Kernel kernel = session.kernel(R"(
kernel void add(global const int *a, global const int *b, global int *c, uint count) {
  for (uint i = get_global_id(0); i < count; i += STRIDE) c[i] = a[i] + b[i];
})",
                                       "add", "-DSTRIDE=" + words.at(0));
  const Memory sums = session.zeros<int>(300), ones = session.buffer(Ints(300, 1));
  set_arguments(kernel, sums, ones, sums, 300U);
  for (int launch = 0; launch < std::stoi(words.at(2)); ++launch) session.enqueue(kernel, {{128}, {64}});
  session.finish();
  std::cout << "sum " << session.read<int>(sums)[0] << '\n';
}

/// HOW: what becomes of the source of a write that does not block.
void pending_write(const Words &words) {
  const Session session = open_session();
  const Memory buffer = session.zeros<int>(1024);
  const std::string &how = words.at(0);
  auto *const host =
      static_cast<cl_int *>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  host[0] = 5;
  const size_t origin[] = {0, 0, 0}, extent[] = {16, 4, 1};
  CHECK_CL(clEnqueueWriteBufferRect(session.queue, buffer, CL_FALSE, origin, origin, extent, 0, 0, 64, 0, host, 0,
                                    nullptr, nullptr));
  if (how == "changed") host[3 * 16] = 1;
  if (how == "changed between rows") host[4] = 1;
  if (how == "read into")
    CHECK_CL(clEnqueueReadBuffer(session.queue, buffer, CL_FALSE, 64, 64, host, 0, nullptr, nullptr));
  cl_event later = nullptr;
  CHECK_CL(clEnqueueMarkerWithWaitList(session.queue, 0, nullptr, &later));
  CHECK_CL(clWaitForEvents(1, Event(later).address()));
  munmap(host, 4096);
  session.run(session.kernel(triple, "triple"), {{64}}, buffer);
  std::cout << "got " << session.read<int>(buffer)[0] << '\n';
}

void buffers(const Words &) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  Ints initial = ramp(40'000);
  for (cl_int &value : initial) value %= 251;
  const Memory big = session.buffer(initial), blank(create(clCreateBuffer, session.context, 0, 4096, nullptr));
  const cl_buffer_region part{1024, 2048};
  const Memory sub(create(clCreateSubBuffer, big, 0, CL_BUFFER_CREATE_TYPE_REGION, &part));
  session.run(kernel, {{512}}, sub);
  const size_t too_many = 1 << 30, one = 1;
  expect(clEnqueueNDRangeKernel(session.queue, kernel, 1, nullptr, &too_many, &too_many, 0, nullptr, nullptr),
         "refusal");

  Ints host = ramp(1024, 5);
  const size_t at[] = {8, 1, 1}, host_at[] = {4, 2, 0}, extent[] = {16, 3, 2};
  CHECK_CL(clEnqueueWriteBufferRect(session.queue, blank, CL_FALSE, at, host_at, extent, 64, 512, 32, 256, host.data(),
                                    0, nullptr, nullptr));
  CHECK_CL(
      clEnqueueCopyBufferRect(session.queue, blank, big, at, host_at, extent, 64, 512, 128, 1024, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueCopyBuffer(session.queue, sub, blank, 4, 2048, 400, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueFillBuffer(session.queue, blank, &one, sizeof one, 3072, 64, 0, nullptr, nullptr));
  // The write takes what the read brings, and neither blocks.
  Ints relay(512);
  CHECK_CL(clEnqueueReadBufferRect(session.queue, big, CL_FALSE, at, host_at, extent, 64, 512, 32, 256, relay.data(), 0,
                                   nullptr, nullptr));
  CHECK_CL(clEnqueueWriteBuffer(session.queue, big, CL_FALSE, 8192, 2048, relay.data(), 0, nullptr, nullptr));
  auto *mapped = static_cast<cl_int *>(
      create(clEnqueueMapBuffer, session.queue, big, CL_TRUE, CL_MAP_WRITE, 40'000, 8000, 0, nullptr, nullptr));
  mapped[7] = -7;
  CHECK_CL(clEnqueueUnmapMemObject(session.queue, big, mapped, 0, nullptr, nullptr));
  session.run(kernel, {{40'000}}, big);
  const Kernel clone(create(clCloneKernel, kernel));
  session.enqueue(clone, {{16}, {}, {10'000}});
  expect(session.read<int>(big)[10'007] == -63, "the mapped write");
  session.read<int>(blank);
}

void host_pointers(const Words &) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  alignas(4096) static cl_int host[8192];
  const Memory buffer(create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, sizeof host, host));
  const Memory copy = session.zeros<int>(8192);
  for (int round = 1; round <= 3; ++round) {
    host[round * 2000] = round;
    session.run(kernel, {{8192}}, buffer);
  }
  host[8191] = 4;
  CHECK_CL(clEnqueueCopyBuffer(session.queue, buffer, copy, 0, 0, sizeof host, 0, nullptr, nullptr));
  const Ints result = session.read<int>(copy);
  expect(result[2000] == 27 && result[8191] == 4, "writes without a map");
}

void shared_memory(const Words &) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  auto *coarse = static_cast<cl_int *>(clSVMAlloc(session.context, CL_MEM_READ_WRITE, 4096, 0));
  auto *fine =
      static_cast<cl_int *>(clSVMAlloc(session.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 4096, 0));
  std::iota(fine, fine + 1024, 0);
  CHECK_CL(clEnqueueSVMMemcpy(session.queue, CL_FALSE, coarse, fine, 4096, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueSVMMap(session.queue, CL_TRUE, CL_MAP_WRITE, coarse, 64, 0, nullptr, nullptr));
  coarse[3] = 100;
  CHECK_CL(clEnqueueSVMUnmap(session.queue, coarse, 0, nullptr, nullptr));
  CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, coarse + 3));
  session.enqueue(kernel, {{100}});
  Ints result(1024);
  CHECK_CL(clEnqueueSVMMemcpy(session.queue, CL_TRUE, result.data(), coarse, 4096, 0, nullptr, nullptr));
  expect(result[3] == 300 && result[4] == 12, "shared memory");
  clSVMFree(session.context, coarse);
  clSVMFree(session.context, fine);
}

void images(const Words &) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(R"(
kernel void shift(read_only image2d_t in, sampler_t sampler, write_only image2d_t out, local int *spare) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagei(out, at, read_imagei(in, sampler, at + 1) * 2);
})",
                                       "shift");
  const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
  const cl_image_desc padded{CL_MEM_OBJECT_IMAGE2D, 8, 8, 1, 1, 160}, plain{CL_MEM_OBJECT_IMAGE2D, 8, 8};
  Ints host = ramp(40 * 8);
  const Memory in(create(clCreateImage, session.context, CL_MEM_COPY_HOST_PTR, &format, &padded, host.data()));
  const Memory out(create(clCreateImage, session.context, 0, &format, &plain, nullptr)), flat = session.zeros<int>(256);
  const Sampler sampler(
      create(clCreateSampler, session.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST));
  const size_t corner[] = {0, 0, 0}, inside[] = {2, 3, 0}, patch[] = {3, 2, 1}, all[] = {8, 8, 1};
  CHECK_CL(clEnqueueFillImage(session.queue, in, host.data(), inside, patch, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueWriteImage(session.queue, in, CL_TRUE, corner, patch, 80, 0, &host[9], 0, nullptr, nullptr));
  size_t pitch = 0;
  auto *mapped = static_cast<cl_int *>(create(clEnqueueMapImage, session.queue, in, CL_TRUE, CL_MAP_WRITE, inside,
                                              patch, &pitch, nullptr, 0, nullptr, nullptr));
  mapped[pitch / 4] = 1234;
  CHECK_CL(clEnqueueUnmapMemObject(session.queue, in, mapped, 0, nullptr, nullptr));
  session.run(kernel, {{8, 8}}, in, sampler, out, Local{8});
  CHECK_CL(clEnqueueCopyImage(session.queue, out, in, corner, inside, patch, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueCopyImageToBuffer(session.queue, out, flat, corner, all, 0, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueCopyBufferToImage(session.queue, flat, in, 16, corner, patch, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueReadImage(session.queue, in, CL_TRUE, corner, all, 160, 0, host.data(), 0, nullptr, nullptr));
  expect(session.read<int>(flat)[(3 * 8 + 1) * 4] == 2468, "the mapped pixel");
}

/// Commands that run in another order than they were enqueued in, and one that a callback enqueues.
void user_events(const Words &) {
  static const Session session = open_session(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Kernel kernel = session.kernel(triple, "triple");
  static const Memory buffer = session.buffer(Ints(64, 1));
  const Event gate(create(clCreateUserEvent, session.context)), failing(create(clCreateUserEvent, session.context));
  set_arguments(kernel, buffer);
  const Event late = session.enqueue(kernel, {{64}}, {gate});
  CHECK_CL(clEnqueueWriteBuffer(session.queue, buffer, CL_TRUE, 0, 256, ramp(64).data(), 0, nullptr, nullptr));
  static Ints seen(64);
  static std::atomic<cl_event> reading;
  const auto read = [](cl_event, cl_int, void *) {
    cl_event event = nullptr;
    clEnqueueReadBuffer(session.queue, buffer, CL_FALSE, 0, 256, seen.data(), 0, nullptr, &event);
    reading = event;
    reading.notify_one();
  };
  CHECK_CL(clSetEventCallback(late, CL_COMPLETE, read, nullptr));
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  reading.wait(nullptr);
  session.finish();
  const Queue other(create(clCreateCommandQueue, session.context, session.device, 0));
  const Memory cancelled = session.buffer(Ints(64, 1));
  set_arguments(kernel, cancelled);
  CHECK_CL(clEnqueueTask(other, kernel, 1, failing.address(), nullptr));
  CHECK_CL(clSetUserEventStatus(failing, -1));
  expect(seen[5] == 15 && session.read<int>(buffer)[5] == 15, "the order of gated commands");
  clReleaseEvent(reading);
}

/// HOW: a launch behind a command that waits for a user event, which is set only after the launch is enqueued.
void behind_a_user_event(const Words &words) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  const Memory buffer = session.buffer(ramp(64)), other = session.buffer(ramp(64, 100));
  const Event gate(create(clCreateUserEvent, session.context));
  const std::string &how = words.at(0);
  Ints host = ramp(64, 200);
  std::jthread blocked;
  if (how == "extension")
    CHECK_CL(extension(session, clEnqueueCopyBuffer, "clEnqueueCopyVENDOR")(session.queue, other, buffer, 0, 0, 256, 1,
                                                                            gate.address(), nullptr));
  if (how == "system-memory") {
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, host.data()));
    session.enqueue(kernel, {{64}}, {gate});
  }
  if (how == "relay") {
    CHECK_CL(clEnqueueReadBuffer(session.queue, other, CL_FALSE, 0, 256, host.data(), 1, gate.address(), nullptr));
    CHECK_CL(clEnqueueWriteBuffer(session.queue, buffer, CL_FALSE, 0, 256, host.data(), 0, nullptr, nullptr));
  }
  if (how == "blocking-write") {
    blocked = std::jthread(
        [&] { clEnqueueWriteBuffer(session.queue, buffer, CL_TRUE, 0, 256, host.data(), 1, gate.address(), nullptr); });
    // The write is in the queue once a marker behind it stays there.
    for (bool is_stuck = false; !is_stuck;) {
      cl_event marker = nullptr;
      CHECK_CL(clEnqueueMarkerWithWaitList(session.queue, 0, nullptr, &marker));
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
      is_stuck = info<cl_int>(clGetEventInfo, Event(marker), CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
    }
  }
  set_arguments(kernel, buffer);
  session.enqueue(kernel, {{64}});
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  std::cout << "got " << session.read<int>(buffer)[5] << '\n';
}

/// A launch that waits for a user event which has already failed. It would overrun its buffer.
void cancelled(const Words &) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  const Memory buffer = session.buffer(ramp(64, 5));
  const Event failed(create(clCreateUserEvent, session.context));
  const Queue other(create(clCreateCommandQueue, session.context, session.device, 0));
  CHECK_CL(clSetUserEventStatus(failed, -1));
  const Memory small = session.buffer(ramp(1));
  set_arguments(kernel, small);
  const size_t items = 2;
  clEnqueueNDRangeKernel(other, kernel, 1, nullptr, &items, nullptr, 1, failed.address(), nullptr);
  clFinish(other);
  std::cout << "got " << session.read<int>(buffer)[0] << '\n';
}

/// A kernel that runs until the host, after the enqueue, tells it to stop.
void handshake(const Words &) {
  const Session session = open_session();
  const Event unset(create(clCreateUserEvent, session.context)); // It makes the recorder give up sooner.
  alignas(4096) static std::atomic<cl_int> flag;
  const Memory shared(create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, sizeof flag, &flag));
  const Kernel kernel =
      session.kernel("kernel void spin(volatile global int *go) { while (!*go) {} *go = 7; }", "spin");
  set_arguments(kernel, shared);
  session.enqueue(kernel, {{1}});
  flag = 1;
  std::cout << "got " << session.read<int>(shared)[0] << '\n';
}

/// HOW: a launch on memory that has come by way of an extension. See faulty_layer.cpp.
void extended(const Words &words) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  const std::string &how = words.at(0);
  Ints host = ramp(64);
  constexpr cl_mem_properties file_descriptor[] = {0x2060, 3, 0};
  using CreateForNvidia = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);
  extension(session, clEnqueueCopyBuffer, "clEnqueueCopyVENDOR"); // Bindings look up what they never call.
  const Memory first = session.buffer(host);
  const Memory buffer(
      how == "imported" ? create(clCreateBufferWithProperties, session.context, file_descriptor, 0, 256, nullptr)
      : how == "nvidia"
          ? create(extension(session, CreateForNvidia(), "clCreateBufferNV"), session.context, CL_MEM_COPY_HOST_PTR, 0,
                   256, host.data())
          : create(how == "vendor" ? extension(session, clCreateBuffer, "clCreateBufferVENDOR") : clCreateBuffer,
                   session.context, CL_MEM_COPY_HOST_PTR, 256, host.data()));
  session.run(kernel, {{64}}, first);
  const auto set = how == "argument" ? extension(session, clSetKernelArg, "clSetKernelArgVENDOR") : clSetKernelArg;
  CHECK_CL(set(kernel, 0, sizeof(cl_mem), static_cast<const void *>(buffer.address())));
  session.enqueue(kernel, {{64}});
  std::cout << "got " << session.read<int>(buffer)[5] << '\n';
}

/// FOLDER CACHE: compiles and links with headers from FOLDER, as hashcat does, unless CACHE has the binary.
void cached_binary(const Words &words) {
  const Session session = open_session();
  const std::string cache = words.at(1) + info_text(clGetDeviceInfo, session.device, CL_DRIVER_VERSION);
  if (!std::ifstream(cache)) {
    const Program main = session.program(R"(#include TEXT(FOLDER/factor.h)
#include "embedded.h"
kernel void scale(global int *x) { x[get_global_id(0)] = times(x[get_global_id(0)], FACTOR + TERM); })");
    const Program header = session.program("int times(int a, int b);");
    const Program helper = session.program("int times(int a, int b) { return a * b; }");
    const std::string options =
        "-I \"" + words[0] + "/more\" -D FOLDER=\"" + words[0] + "\" -D QUOTE(x)=#x -D TEXT(x)=QUOTE(x)";
    const char *name = "embedded.h";
    CHECK_CL(clCompileProgram(main, 0, nullptr, options.c_str(), 1, header.address(), &name, nullptr, nullptr));
    CHECK_CL(clCompileProgram(helper, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    const cl_program parts[] = {main, helper};
    const Program linked(create(clLinkProgram, session.context, 0, nullptr, "", 2, parts, nullptr, nullptr));
    std::string binary(info<size_t>(clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES), '\0');
    char *into = binary.data();
    CHECK_CL(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof(char *), static_cast<void *>(&into), nullptr));
    std::ofstream(cache) << binary;
    std::cout << "compiled\n";
  }
  const std::string binary = (std::ostringstream() << std::ifstream(cache).rdbuf()).str();
  const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  const size_t size = binary.size();
  const Program program(create(clCreateProgramWithBinary, session.context, 1, &session.device, &size, &bytes, nullptr));
  CHECK_CL(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Memory buffer = session.buffer(ramp(16));
  session.run(Kernel(create(clCreateKernel, program, "scale")), {{16}}, buffer);
  expect(session.read<int>(buffer)[2] == 14, "the included values");
}

/// MIB same|different: writes that much, 4 MiB at a time, and prints its peak memory in KiB after a tenth and after
/// all.
void stream(const Words &words) {
  const Session session = open_session();
  std::vector<uint64_t> data(1 << 19);
  const Memory buffer = session.buffer(data);
  const size_t writes = std::stoul(words.at(0)) / 4;
  uint64_t state = 1;
  for (uint64_t &value : data) value = state = state * 6364136223846793005U + 1442695040888963407U;
  const bool different = words.at(1) == "different";
  for (size_t write = 1; write <= writes; ++write) {
    for (size_t page = 0; different && page < data.size(); page += 512) data[page] = write;
    CHECK_CL(clEnqueueWriteBuffer(session.queue, buffer, CL_TRUE, 0, 4 << 20, data.data(), 0, nullptr, nullptr));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    if (write == writes / 10 || write == writes) std::cout << usage.ru_maxrss << '\n';
  }
  session.read<char>(buffer);
}

void with_halves(const Words &) {
  any_kernel(
      {"#ifdef FAULTY\n#error cl_khr_fp16\n#endif\nkernel void run(global int *a, global int *b, int c) {}", "2"});
  grid_stride({"128", "in-order", "3"});
}

/// Dies with its parent, which leaves nobody to finish the recording.
void killed(const Words &) {
  grid_stride({"128", "in-order", "300"});
  kill(getppid(), SIGKILL);
  raise(SIGKILL);
}

void forks(const Words &) {
  grid_stride({"128", "in-order", "1"});
  std::cout.flush();
  if (const pid_t child = fork()) {
    waitpid(child, nullptr, 0);
    return grid_stride({"128", "in-order", "2"});
  }
  grid_stride({"128", "in-order", "5"});
}

void system_memory(const Words &) {
  const Session session = open_session();
  const Kernel kernel = session.kernel(triple, "triple");
  Ints host(4);
  CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, host.data()));
  session.enqueue(kernel, {{4}});
  session.run(kernel, {{4}}, session.buffer(host));
}

/// FOLDER CACHE: every kind of record, as in samples/.
void everything(const Words &words) {
  for (const auto scene : {buffers, host_pointers, shared_memory, images, user_events, cached_binary, system_memory})
    scene(words);
  const Session session = open_session();
  CHECK_CL(clEnqueueBarrierWithWaitList(session.queue, 0, nullptr, nullptr));
}

constexpr const char *scale_source = "kernel void scale(global uint *v, uint by) { v[get_global_id(0)] *= by; }";

void unified_memory(const Words &) {
  const Session on = open_session();
  const Kernel kernel = on.kernel(scale_source, "scale");
  auto *shared =
      static_cast<cl_uint *>(create(EXTENSION(on, clSharedMemAllocINTEL), on.context, on.device, nullptr, 64, 0));
  void *own = create(EXTENSION(on, clDeviceMemAllocINTEL), on.context, on.device, nullptr, 64, 0);
  const auto copy = EXTENSION(on, clEnqueueMemcpyINTEL);
  std::iota(shared, shared + 16, 1);
  set_argument(kernel, 1, 3U);
  for (void *block : {static_cast<void *>(shared), own}) {
    CHECK_CL(EXTENSION(on, clSetKernelArgMemPointerINTEL)(kernel, 0, block));
    on.run(kernel, {{16}});
    if (block != own) CHECK_CL(copy(on.queue, CL_FALSE, own, shared, 64, 0, nullptr, nullptr));
  }
  std::array<cl_uint, 16> got{};
  CHECK_CL(copy(on.queue, CL_TRUE, got.data(), own, sizeof got, 0, nullptr, nullptr));
  expect(got[15] == 16 * 9, "wrong product");
  CHECK_CL(EXTENSION(on, clMemBlockingFreeINTEL)(on.context, own));
}

void command_buffer(const Words &) {
  const Session on = open_session();
  const Kernel kernel = on.kernel(scale_source, "scale");
  const Memory values = on.zeros<cl_uint>(16), copy = on.zeros<cl_uint>(16);
  const CommandBuffer commands(on);
  commands.fill(values, 5, 16);
  set_arguments(kernel, values, 2U);
  const cl_mutable_command_khr scaling = commands.launch(kernel, 16);
  commands.copy(values, copy, 64);
  CHECK_CL(commands.finalise());
  set_arguments(kernel, values, 0U);
  for (const cl_uint by : {2, 3}) {
    CHECK_CL(commands.enqueue());
    expect(on.read<cl_uint>(copy)[15] == 5 * by, "wrong product");
    CHECK_CL(commands.set_argument(scaling, 1, by + 1));
  }
}

/// Builds Clang's module, and then compiles and links it.
void spirv(const Words &) {
  const Session on = open_session();
  const std::string module = contents_of(RUNNEL_BUILD_DIR "/tests/spirv/O2.spv");
  const Memory out = on.zeros<cl_uint>(64);
  for (const bool links : {true, false}) {
    Program program(create(clCreateProgramWithIL, on.context, module.data(), module.size()));
    CHECK_CL(links ? clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr)
                   : clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    if (links)
      program = Program(create(clLinkProgram, on.context, 0, nullptr, "", 1, program.address(), nullptr, nullptr));
    on.run(Kernel(create(clCreateKernel, program, "control")), {{64}}, out);
    expect(on.read<cl_uint>(out)[26] == 111, "wrong count of steps");
  }
}

} // namespace

int main(int count, char **words) try {
  const std::map<std::string, void (*)(const Words &)> scenes{{"kernel", any_kernel},
                                                              {"grid-stride", grid_stride},
                                                              {"buffers", buffers},
                                                              {"images", images},
                                                              {"host-pointers", host_pointers},
                                                              {"shared-memory", shared_memory},
                                                              {"unified-memory", unified_memory},
                                                              {"command-buffer", command_buffer},
                                                              {"spirv", spirv},
                                                              {"stream", stream},
                                                              {"killed", killed},
                                                              {"user-events", user_events},
                                                              {"cached-binary", cached_binary},
                                                              {"forks", forks},
                                                              {"behind-a-user-event", behind_a_user_event},
                                                              {"cancelled", cancelled},
                                                              {"pending-write", pending_write},
                                                              {"handshake", handshake},
                                                              {"extended", extended},
                                                              {"system-memory", system_memory},
                                                              {"everything", everything},
                                                              {"with-halves", with_halves}};
  scenes.at(count > 1 ? words[1] : "")({words + 2, words + count});
  return 0;
} catch (const std::exception &error) {
  std::cerr << "capture-host: " << error.what() << '\n';
  return 1;
}
