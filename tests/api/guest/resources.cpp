#include "situations.h"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>

namespace runnel::test {
namespace {

/// What follows a label in a status file of /proc.
std::string status_field(const std::string &label, const std::string &folder = "/proc/self") {
  std::ifstream status(folder + "/status");
  std::string word;
  while (status >> word && word != label) {
  }
  status >> word;
  return word;
}

long status_bytes(const std::string &label) { return std::stol(status_field(label)) << 10; }

/// The state of each of the driver's threads, and how often it has gone to sleep.
std::vector<std::string> driver_threads() {
  std::vector<std::string> threads;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task"))
    if (status_field("Name:", task.path()).starts_with("runnel-"))
      threads.push_back(status_field("State:", task.path()) + status_field("voluntary_ctxt_switches:", task.path()));
  return threads;
}

struct Footprint {
  static long heap_in_use() {
#if __GLIBC_PREREQ(2, 33)
    const struct mallinfo2 usage = mallinfo2();
#else
    const struct mallinfo usage = mallinfo();
#endif
    return static_cast<long>(usage.uordblks + usage.hblkhd);
  }

  long heap = heap_in_use();
  long resident = status_bytes("RssAnon:");
};

/// Runs a fifth as many rounds first, for caches and pools to fill.
template <class Round> void expect_flat(const char *what, int rounds, const Round &round) {
  for (int i = 0; i < rounds / 5; ++i) round(-1 - i);
  const Footprint before;
  for (int i = 0; i < rounds; ++i) round(i);
  const Footprint after;
  const long heap = after.heap - before.heap, resident = after.resident - before.resident;
  std::printf("%d %s: heap in use %+ld KiB, resident %+ld KiB\n", rounds, what, heap / 1024, resident / 1024);
  expect(heap < 1 << 20 && resident < 32 << 20, std::string(what) + " leave memory flat");
}

void launch_and_build(int launches, int builds) {
  if (sanitized) throw Skip{"the sanitizers hold on to freed memory"};
  const Session session;
  const char *source = "kernel void add(global int *a) { a[get_global_id(0)] += STEP; }";
  const Kernel add = session.kernel(source, "add", "-DSTEP=1");
  expect_flat("launches", launches, [&](int i) {
    const size_t items = i % 64 ? 64 : 1 << 16;
    const Memory sums(create(clCreateBuffer, session.context, 0, items * sizeof(int), nullptr));
    set_arguments(add, sums);
    const Event first = session.enqueue(add, {{items}, {64}});
    CHECK_CL(clEnqueueMarkerWithWaitList(session.queue, 1, first.address(), nullptr));
    if (i % 100 == 0 || i % 100 == 99) session.finish();
  });
  const Memory cell = session.zeros<int>(1);
  expect_flat("builds", builds,
              [&](int i) { session.run(session.kernel(source, "add", "-DSTEP=" + std::to_string(i)), {{1}}, cell); });
}

} // namespace

void idle() {
  const Session session;
  expect(driver_threads().empty(), "no thread starts before there is work");
  do_some_work(session);
  for (int attempt = 0; attempt < 100; ++attempt) {
    const std::vector<std::string> before = driver_threads();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const auto asleep = [](const std::string &thread) { return thread.starts_with('S'); };
    if (!before.empty() && std::ranges::all_of(before, asleep) && driver_threads() == before) return;
  }
  expect(false, "the driver's threads go to sleep, and stay so");
}

void out_of_memory() {
  if (sanitized) throw Skip{"the sanitizers need unlimited address space"};
  const Session session;
  do_some_work(session);
  const Memory cell = session.zeros<int>(1024);
  const Kernel hungry = session.kernel(R"(kernel void k(global int *out) { int a[1 << 18]; a[*out] = get_local_id(0);
                                            barrier(CLK_GLOBAL_MEM_FENCE); out[get_global_id(0)] = a[out[1]]; })",
                                       "k");
  set_arguments(hungry, cell);

  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  const rlimit tight{static_cast<rlim_t>(status_bytes("VmSize:")) + (400 << 20), limit.rlim_max};
  setrlimit(RLIMIT_AS, &tight);
  const size_t too_much = 500 << 20;
  expect(creation_error(clCreateBuffer, session.context, 0, too_much, nullptr) == CL_MEM_OBJECT_ALLOCATION_FAILURE,
         "a buffer that does not fit is an error");
  expect(!clSVMAlloc(session.context, 0, too_much, 0), "SVM that does not fit is null");
  session.enqueue(hungry, {{1024}, {1024}});
  int old = -1;
  Event read;
  CHECK_CL(clEnqueueReadBuffer(session.queue, cell, CL_FALSE, 0, 4, &old, 0, nullptr, read.out()));
  expect(clWaitForEvents(1, read.address()) != CL_SUCCESS && old == -1, "a read behind a failed launch fails");
  expect(clFinish(session.queue) == CL_OUT_OF_RESOURCES, "private memory that does not fit is an error");

  const Event gate(create(clCreateUserEvent, session.context));
  const rlimit none{static_cast<rlim_t>(status_bytes("VmSize:")), limit.rlim_max};
  setrlimit(RLIMIT_AS, &none);
  cl_int status = CL_SUCCESS;
  while (status == CL_SUCCESS) status = clEnqueueMarkerWithWaitList(session.queue, 1, gate.address(), nullptr);
  const cl_int opened = clSetUserEventStatus(gate, CL_COMPLETE), finished = clFinish(session.queue);
  setrlimit(RLIMIT_AS, &limit);
  expect(status == CL_OUT_OF_HOST_MEMORY, "an exhausted heap is an error");
  expect(opened == CL_SUCCESS && finished == CL_SUCCESS, "what was enqueued still ends");
  do_some_work(session);
}

void memory_stays_flat() { launch_and_build(50'000, 30); }

void memory_returns() {
  if (sanitized) throw Skip{"the sanitizers hold on to freed memory"};
  const Session session;
  const Kernel deep = session.kernel(R"(kernel void k(global int *out) {
      int a[1 << 13];
      for (int i = 0; i < 1 << 13; i += 16) a[i] = i;
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[get_global_id(0)] = a[out[0]]; })",
                                     "k");
  const Memory cells = session.zeros<int>(1024);
  session.run(deep, {{16}, {16}}, cells);
  std::vector<Memory> survivors;
  const auto filled = [&](size_t size) {
    Memory buffer(create(clCreateBuffer, session.context, 0, size, nullptr));
    CHECK_CL(clEnqueueFillBuffer(session.queue, buffer, "x", 1, 0, size, 0, nullptr, nullptr));
    session.finish();
    return buffer;
  };
  const auto expect_return = [](const std::string &what, const auto &use) {
    const long limit = status_bytes("RssAnon:") + (20 << 20);
    use();
    for (int wait = 0; wait < 1000 && status_bytes("RssAnon:") > limit; ++wait) usleep(20'000);
    expect(status_bytes("RssAnon:") <= limit, "the memory of " + what + " goes back to the system");
  };
  expect_return("a loop's large buffers", [&] {
    for (int i = 0; i < 3; ++i) filled(80 << 20);
  });
  expect_return("SVM", [&] {
    void *block = clSVMAlloc(session.context, 0, 40 << 20, 0);
    clSVMFree(session.context, std::memset(block, 1, 40 << 20));
  });
  expect_return("small buffers", [&] {
    std::vector<Memory> buffers;
    for (int i = 0; i < 1500; ++i) (i % 100 == 99 ? survivors : buffers).push_back(filled(60 << 10));
  });
  expect_return("private arrays", [&] { session.run(deep, {{1024}, {1024}}, cells); });
}

void soak() { launch_and_build(1'000'000, 10'000); }

} // namespace runnel::test
