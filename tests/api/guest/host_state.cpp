#include "situations.h"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <clocale>
#include <cmath>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace runnel::test {
namespace {

int exit_status(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

template <class Work> bool succeeds(const Work &work) noexcept try {
  work();
  return true;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return false;
}

void hear_a_callback(const Session &session) {
  std::atomic<bool> called{false};
  const Event event(create(clCreateUserEvent, session.context));
  CHECK_CL(clSetEventCallback(
      event, CL_COMPLETE, [](cl_event, cl_int, void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; },
      &called));
  CHECK_CL(clSetUserEventStatus(event, CL_COMPLETE));
  while (!called) std::this_thread::yield();
}

void use_comma_locale() {
  std::string source = scratch_folder() + "/comma.txt", compiled = scratch_folder() + "/comma";
  std::ofstream(source) << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
  const char *command[] = {"localedef", "--force", "--quiet", "-i", source.c_str(), compiled.c_str(), nullptr};
  if (pid_t child = 0; posix_spawnp(&child, command[0], nullptr, nullptr, const_cast<char **>(command), environ) == 0)
    exit_status(child);
  setenv("LOCPATH", scratch_folder().c_str(), 1);
  if (!std::setlocale(LC_NUMERIC, "comma")) throw Skip{"localedef could not make a locale"};
  std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
  expect(std::to_string(1.5).starts_with("1,5"), "the locale has a decimal comma");
}

std::vector<void *> signal_handlers() {
  std::vector<void *> handlers;
  for (int number = 1; number < 32; ++number) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    handlers.push_back(reinterpret_cast<void *>(action.sa_handler));
  }
  return handlers;
}

cpu_set_t mask_of(pid_t thread) {
  cpu_set_t mask{};
  sched_getaffinity(thread, sizeof mask, &mask);
  return mask;
}

cpu_set_t several_cores() {
  const cpu_set_t all = mask_of(0);
  if (CPU_COUNT(&all) < 2) throw Skip{"needs a second core"};
  return all;
}

void pin_this_thread() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  expect(sched_setaffinity(0, sizeof one, &one) == 0, "a thread can pin itself");
}

/// Starts each kind of thread that the CPU device has.
void expect_threads_on(const cpu_set_t &cores) {
  const cpu_set_t own = mask_of(0);
  const Session session;
  do_some_work(session);
  hear_a_callback(session);
  int threads = 0;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
    const cpu_set_t mask = mask_of(std::stoi(task.path().filename()));
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    if (!name.starts_with("runnel-")) continue;
    expect(CPU_EQUAL(&mask, &cores), name + " has the process's cores");
    ++threads;
  }
  expect(threads > 0, "the driver has threads");
  const cpu_set_t after = mask_of(0);
  expect(CPU_EQUAL(&own, &after), "the caller stays where it was");
}

cl_uint compute_units() { return info<cl_uint>(clGetDeviceInfo, cpu_device(), CL_DEVICE_MAX_COMPUTE_UNITS); }

uint64_t floating_point_controls() {
#ifdef __aarch64__
  return __builtin_arm_rsr64("fpcr");
#else
  constexpr unsigned flags = 0x3f;
  return __builtin_ia32_stmxcsr() & ~flags;
#endif
}

} // namespace

void pinned_caller() {
  const cpu_set_t all = several_cores();
  bool succeeded = false;
  std::thread([&] { succeeded = succeeds([&] { pin_this_thread(), expect_threads_on(all); }); }).join();
  expect(succeeded, "a pinned thread can start the driver");
}

void pinned_by_openmp() {
  const cpu_set_t all = several_cores();
  setenv("OMP_PROC_BIND", "true", 1);
  if (!dlopen("libgomp.so.1", RTLD_NOW)) throw Skip{"needs GCC's OpenMP library"};
  if (const cpu_set_t own = mask_of(0); CPU_EQUAL(&own, &all)) throw Skip{"this OpenMP library does not pin at once"};
  expect_threads_on(all);
}

void confined_process() {
  several_cores();
  pin_this_thread();
  expect_threads_on(mask_of(0));
  expect(compute_units() == 1, "the device has the process's one core");
}

void fork_amid_commands() {
  if (sanitized) throw Skip{"the sanitizers' own state does not survive a fork with threads"};
  const Session session, idle;
  constexpr int launches = 200;
  for (int round = 0; round < 8; ++round) {
    // A new kernel, so that the fork meets a compile, or launches, or their end.
    const Kernel add = session.kernel("kernel void k(global int *a) { a[get_global_id(0)] += STEP; }", "k",
                                      "-DSTEP=1 -DROUND=" + std::to_string(round / 2));
    const Memory sums = session.zeros<int>(1 << 16);
    set_arguments(add, sums);
    Event last;
    for (int i = 0; i < launches; ++i) last = session.enqueue(add, {{1 << 16}});
    usleep(round * round * 300);
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      _exit(!succeeds([&] {
        int sum = 0;
        const bool ended = clWaitForEvents(1, last.address()) == CL_SUCCESS;
        const bool read = clEnqueueReadBuffer(session.queue, sums, CL_TRUE, 0, 4, &sum, 0, nullptr, nullptr) == 0;
        expect(ended == read && (clFinish(session.queue) == 0) == read && (!read || sum == launches),
               "the child gets results or errors");
        do_some_work(idle);
      }));
    }
    expect(session.read<int>(sums)[0] == launches, "the parent goes on");
    expect(exit_status(child) == 0, "the child neither hangs nor reads old data");
  }
}

void after_fork() {
  if (sanitized) throw Skip{"the sanitizers' own state does not survive a fork with threads"};
  const Session session;
  for (int generation = 0; generation < 3; ++generation) {
    do_some_work(session);
    hear_a_callback(session);
    const pid_t child = fork();
    if (child == 0)
      _exit(!succeeds([&] {
        do_some_work(session);
        do_some_work(Session());
        hear_a_callback(session);
      }));
    expect(exit_status(child) == 0, "a child can use its parent's context and a new one");
  }
}

void from_static_destructor() {
  // Made before the driver is loaded, and so destroyed after anything of the driver's would be.
  static struct Late {
    ~Late() {
      if (!succeeds([&] { do_some_work(*session), do_some_work(Session()); })) _exit(1);
    }
    std::unique_ptr<Session> session;
  } late;
  late.session = std::make_unique<Session>();
  do_some_work(*late.session);
}

void decimal_comma() {
  use_comma_locale();
  const Session session;
  const std::string printed = scratch_folder() + "/stdout";
  expect(std::freopen(printed.c_str(), "w", stdout), "stdout can be redirected");
  const Memory out = session.zeros<float>(1);
  session.run(session.kernel(R"(kernel void k(global float *out) { *out = 1234.5f + EXTRA; printf("%.2f", *out); })",
                             "k", "-DEXTRA=0.25f"),
              {{1}}, out);
  std::string text;
  std::ifstream(printed) >> text;
  expect(session.read<float>(out)[0] == 1234.75F, "literals keep their fractions");
  expect(text == "1234.75", "printf writes a decimal point, not " + text);
  expect(std::to_string(1.5).starts_with("1,5"), "the host's locale is as it was");
}

void signals_untouched() {
  for (const int number : {SIGINT, SIGFPE, SIGUSR1, SIGPIPE}) std::signal(number, [](int) { _exit(3); });
  const std::vector<void *> before = signal_handlers();
  const Session session;
  do_some_work(session);
  hear_a_callback(session);
  expect(clBuildProgram(session.program("bad"), 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS, "bad source fails");
  expect(signal_handlers() == before, "signal handlers are as they were");

  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  expect(!sigismember(&blocked, SIGUSR1), "the host's signal mask is as it was");
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  kill(getpid(), SIGUSR1);
  do_some_work(session);
  sigset_t pending;
  sigpending(&pending);
  expect(sigismember(&pending, SIGUSR1), "no thread of the driver's takes the host's signals");
}

void floating_point_traps() {
  const std::vector<float> inputs{0, 1, 3, 1e38F};
  const std::vector<float> expected{INFINITY, 1, 1.0F / 3, 1 / 1e38F};
  std::fesetround(FE_DOWNWARD);
  feenableexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
  const uint64_t controls = floating_point_controls();
  const Session session;
  const Kernel invert =
      session.kernel("kernel void k(global float *a) { a[get_global_id(0)] = 1 / a[get_global_id(0)]; }", "k");
  std::vector<std::vector<float>> results;
  for (int i = 0; i < 5; ++i) { // The later launches run on this thread.
    const Memory values = session.buffer(inputs);
    session.run(invert, {{4}}, values);
    results.push_back(session.read<float>(values));
  }
  expect(floating_point_controls() == controls, "the host's floating-point modes are as they were");
  std::fesetenv(FE_DFL_ENV);
  expect(results == std::vector(5, expected), "kernels round to nearest and do not trap");
}

void small_stack() {
  if (sanitized) throw Skip{"the sanitizers need larger stacks"};
  const auto work = [](void *outcome) -> void * {
    *static_cast<bool *>(outcome) = succeeds([] {
      const Session session;
      const Memory out = session.buffer<int>({77});
      const Kernel deep = session.kernel("kernel void k(global int *out) { volatile int a[50000]; a[0] = a[49999] = "
                                         "a[*out] = *out; *out = a[0] + 1; }",
                                         "k");
      for (int i = 0; i < 3; ++i) session.run(deep, {{1}}, out);
      expect(session.read<int>(out)[0] == 80, "a kernel with a large private array runs");
    });
    return nullptr;
  };
  runnel_platform(); // The loader's needs are not the driver's.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10);
  pthread_t thread;
  bool outcome = false;
  expect(pthread_create(&thread, &attributes, work, &outcome) == 0, "a thread starts");
  pthread_join(thread, nullptr);
  expect(outcome, "a thread with 64 KiB of stack can use the driver");
}

void beside_pocl() {
  namespace fs = std::filesystem;
  const fs::path pocl = "/etc/OpenCL/vendors/pocl.icd", vendors = scratch_folder() + "/vendors";
  if (sanitized || !fs::exists(pocl)) throw Skip{"needs pocl-opencl-icd, and no sanitizer"};
  fs::copy(RUNNEL_BUILD_DIR "/vendors", vendors);
  fs::copy(pocl, vendors);
  setenv("OCL_ICD_VENDORS", vendors.c_str(), 1);

  std::array<cl_platform_id, 2> platforms{};
  cl_uint count = 0;
  CHECK_CL(clGetPlatformIDs(2, platforms.data(), &count));
  expect(count == 2, "the loader finds both drivers");
  cl_device_id device = nullptr;
  CHECK_CL(clGetDeviceIDs(platforms[platforms[0] == runnel_platform()], CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  const Session ours, theirs(0, device);
  for (const Session *session : {&ours, &theirs, &ours}) do_some_work(*session);
  const Event foreign(create(clCreateUserEvent, theirs.context));
  expect(clEnqueueMarkerWithWaitList(ours.queue, 1, foreign.address(), nullptr) == CL_INVALID_EVENT_WAIT_LIST,
         "another driver's handle is refused");
}

} // namespace runnel::test

/// glibc's newlocale leaks its copy of LOCPATH.
extern "C" __attribute__((visibility("default"))) const char *
__lsan_default_suppressions() { // NOLINT(bugprone-reserved-identifier)
  return "leak:argz_add_sep";
}
