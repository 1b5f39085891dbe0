#include "common/compilers.h"
#include "situations.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>
#include <thread>

namespace runnel::test {
namespace {

namespace fs = std::filesystem;

bool has_no_compiler() { return own_compilers().empty(); }

void end_compilers() {
  for (const pid_t compiler : own_compilers()) kill(compiler, SIGKILL);
  expect(eventually(has_no_compiler), "killed compilers end");
}

/// Throws if the result is wrong. False if the driver says that it could not get the code.
bool computes(const Session &session, int number) {
  const Program program = session.program("global int base = " + std::to_string(number) + R"(;
      kernel void k(global int *out) { out[get_global_id(0)] = base + 3 * get_global_id(0); })");
  if (clBuildProgram(program, 0, nullptr, "-cl-std=CL3.0", nullptr, nullptr) != CL_SUCCESS) {
    expect(session.build_log(program).find("was killed") != std::string::npos, "a failed build says why");
    return false;
  }
  const Kernel kernel(create(clCreateKernel, program, "k"));
  const Memory out = session.zeros<int>(64);
  set_arguments(kernel, out);
  const size_t size = 64;
  const cl_int enqueued =
      clEnqueueNDRangeKernel(session.queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
  if (clFinish(session.queue) != CL_SUCCESS || enqueued != CL_SUCCESS) return false;
  const std::vector<int> results = session.read<int>(out);
  for (int i = 0; i < 64; ++i) expect(results[i] == number + 3 * i, "a kernel gives the right results");
  return true;
}

void work_amid_kills(int wanted) {
  const Session session;
  std::atomic<int> kills{0};
  std::vector<int> done;
  int number = 0;
  {
    const std::jthread killer([&](const std::stop_token &stop) {
      std::mt19937 random(16); // NOLINT(bugprone-random-generator-seed)
      for (; !stop.stop_requested() && kills < wanted; usleep(random() % (1000 << random() % 8)))
        for (const pid_t compiler : own_compilers()) kills += kill(compiler, random() % 4 ? SIGKILL : SIGTERM) == 0;
    });
    for (; kills < wanted; ++number)
      if (computes(session, number)) done.push_back(number);
  }
  std::printf("%d kills; %zu of %d programs ran\n", kills.load(), done.size(), number);
  end_compilers();
  for (const int cached : done) expect(computes(session, cached), "a program runs from the cache");
  expect(has_no_compiler(), "the cache has kept all that was made");
  for (int any = 0; any < number; ++any) expect(computes(session, any), "every program runs afterwards");
  for (const fs::path &file : fs::directory_iterator(scratch_folder() + "/runnel"))
    expect(file.extension() != ".tmp", "the cache holds no half-written entry");
}

} // namespace

void killed_compilers() { work_amid_kills(25); }
void thousand_kills() { work_amid_kills(1000); }

void no_children() {
  static std::atomic<int> signals{0};
  std::signal(SIGCHLD, [](int) { ++signals; });
  int ends[2];
  expect(pipe(ends) == 0, "there is a pipe");
  const Session session;
  do_some_work(session);
  expect(wait(nullptr) < 0 && errno == ECHILD, "the host has no child to wait for");
  close(ends[1]);
  char byte = 0;
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  expect(read(ends[0], &byte, 1) == 0, "the compiler holds no pipe of the host's open");
  for (const pid_t compiler : own_compilers()) expect(getpgid(compiler) != getpgrp(), "Ctrl-C misses the compiler");
  end_compilers();
  do_some_work(session);
  expect(signals == 0, "the host hears of no child");
  std::signal(SIGCHLD, SIG_IGN);
  end_compilers();
  do_some_work(session);
}

void adopting_host() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Session session;
  for (int round = 0; round < 4; ++round) {
    do_some_work(session);
    end_compilers();
    if (round % 2) expect(wait(nullptr) > 0, "the host may reap a compiler that it has adopted");
  }
  do_some_work(session);
  expect(waitpid(-1, nullptr, WNOHANG) == 0, "the driver has reaped the others");
}

void closed_descriptors() {
  const Session session;
  do_some_work(session);
  for (int descriptor = 3; descriptor < std::min(getdtablesize(), 1 << 20); ++descriptor) close(descriptor);
  std::vector<int> sockets(16);
  for (size_t i = 0; i < sockets.size(); i += 2)
    expect(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, &sockets[i]) == 0, "there are sockets");
  do_some_work(session);
  char byte = 0;
  for (const int socket : sockets)
    expect(read(socket, &byte, 1) < 0 && errno == EAGAIN, "the host's new descriptors are left alone");

  end_compilers();
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) close(stream);
  do_some_work(session);
  expect(fcntl(STDIN_FILENO, F_GETFD) < 0 && fcntl(STDOUT_FILENO, F_GETFD) < 0, "closed streams stay closed");
}

void killed_host() {
  int keeper[2];
  expect(pipe(keeper) == 0, "there is a pipe");
  const pid_t host = fork();
  if (host == 0) {
    // The thread that starts the compiler ends first, and a child keeps a copy of the socket.
    std::thread([] { Session().build("kernel void k() {}"); }).join();
    close(keeper[1]);
    if (char byte = 0; fork() == 0) _exit(read(keeper[0], &byte, 1) != 0);
    Session().build(endless_source());
    _exit(1);
  }
  // The first build is in the cache once its compiler is free again.
  const auto is_in_second_build = [] {
    return fs::exists(scratch_folder() + "/runnel/usage") && std::ranges::any_of(own_compilers(), is_busy);
  };
  const bool was_busy = eventually(is_in_second_build);
  kill(host, SIGKILL);
  expect(was_busy && eventually(has_no_compiler), "a busy compiler ends with its host");
  waitpid(host, nullptr, 0);
}

void wrong_compiler() {
  const fs::path folder = scratch_folder(), compiler = folder / "runnel-compiler";
  std::string driver = contents_of(fs::path(std::getenv("OCL_ICD_VENDORS")) / "runnel.icd");
  fs::copy_file(driver.erase(driver.find('\n')), folder / "librunnel.so");
  setenv("OCL_ICD_VENDORS", (folder / "librunnel.so").c_str(), 1);
  const Session session;
  const auto is_refused = [&](const char *reason) {
    const Program program = session.program("kernel void k() {}");
    return clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) == CL_BUILD_PROGRAM_FAILURE &&
           session.build_log(program).find(reason) != std::string::npos;
  };
  expect(is_refused("runnel-compiler: No such file"), "the log names a missing compiler");
  write_file(compiler, "#!/bin/sh\necho \"this is Runnel's compiler, of build 0123\" >&3\n");
  fs::permissions(compiler, fs::perms::owner_all);
  expect(is_refused("of another build"), "a compiler of another build is refused");
  write_file(compiler, "#!/bin/sh\necho 'libz.so.1 is missing' >&2\n");
  expect(is_refused("libz.so.1 is missing"), "the log has the reason why the compiler does not start");
}

} // namespace runnel::test
