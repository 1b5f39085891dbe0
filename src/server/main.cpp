// runnel-compiler: the process in which all of Clang's and LLVM's work is done. protocol/wire.h says how it is spoken
// to.
#include "server/connection.h"
#include "server/handlers.h"
#include "server/supervision.h"
#include "support/build_id.h"
#include "support/large_stack.h"
#include "support/system.h"
#include "targets/cpu/warm_up.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

namespace runnel::server {
namespace {

/// One that holds more than this after a request exits, which is the sure way to give memory back.
constexpr uint64_t most_idle_bytes = 128 * compiler::limits::mebibyte;

/// One heap, which grows in large steps and does not shrink between passes. Page faults are a sixth of a small compile.
void prepare_heap() {
  constexpr int step = 16 << 20;
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, step);
  mallopt(M_MMAP_THRESHOLD, step);
  void *first = memalign(getpagesize(), step / 2);
  madvise(first, step / 2, MADV_HUGEPAGE);
  free(first);
}

void serve() {
  report_failures();
  greet(own_build_id());
  compiler::serial::UnitPointer last_unit;
  while (const std::optional<Incoming> incoming = receive()) {
    start_budget(incoming->budget);
    try {
      compiler::serial::Reader reader(incoming->bytes);
      reader.last_unit = std::move(last_unit);
      const std::string reply = answer(reader);
      last_unit = std::move(reader.last_unit);
      start_budget({});
      const bool is_last = memory_in_use() > most_idle_bytes;
      respond({.is_last = is_last}, reply);
      if (is_last) return;
    } catch (const Error &error) {
      // LLVM is built without exceptions, so none leaves it fit for more work.
      const auto outcome = error.code() == CL_OUT_OF_RESOURCES ? wire::Outcome::Fault : wire::Outcome::Refused;
      return respond({outcome, error.code(), 1}, error.what());
    } catch (const std::exception &error) {
      give_up(wire::Outcome::Fault, fmt::format("internal error in Runnel, please report it: {}", error.what()));
    }
  }
}

} // namespace
} // namespace runnel::server

int main(int argc, char **argv) try {
  using namespace runnel;
  if (argc != 2 || fcntl(wire::socket_number, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("This is a part of Runnel's OpenCL driver, which starts it when it has something to compile.\n", stderr);
    return 2;
  }
  close_descriptors_from(wire::socket_number + 1);
  if (std::string_view(argv[1]) == wire::background_word)
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 1);
  server::prepare_heap();
  server::start_watchdog();
  if (std::string_view(argv[1]) == wire::foreground_word) cpu::start_warming_up();
  run_on_large_stack(server::serve);
  server::leave();
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
