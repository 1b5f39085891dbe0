#include "devices/cpu/stacks/coroutine.h"

namespace runnel::cpu {
namespace {

using boost::context::fiber;
using boost::context::stack_context;

/// Boost's StackAllocator, for a stack that someone else owns.
struct BorrowedStack {
  std::span<std::byte> bytes;

  stack_context allocate() const { return {.size = bytes.size(), .sp = bytes.data() + bytes.size()}; }
  void deallocate(stack_context &) const {}
};

} // namespace

Coroutine::Coroutine(std::span<std::byte> stack, std::function<void()> body)
    : body_(std::move(body)), other_(std::allocator_arg, BorrowedStack{stack}, [this](fiber &&caller) {
        other_ = std::move(caller);
        run_body();
        return std::move(other_);
      }) {}

void Coroutine::run_body() noexcept {
  // A backtrace ends here, and not in the leftovers above Boost's frames.
#ifdef __aarch64__
  asm volatile(".cfi_undefined x30");
#else
  asm volatile(".cfi_undefined rip");
#endif
  try {
    body_();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Coroutine::resume() {
  other_ = std::move(other_).resume();
  if (failure_) std::rethrow_exception(failure_);
}

void Coroutine::suspend() { other_ = std::move(other_).resume(); }

} // namespace runnel::cpu
