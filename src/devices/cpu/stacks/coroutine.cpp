#include "devices/cpu/stacks/coroutine.h"

#include "devices/cpu/host/architecture.h"

namespace runnel::cpu {

Coroutine::Coroutine(std::span<std::byte> stack, std::function<void()> body) : body_(std::move(body)) {
  std::byte *const end = stack.data() + stack.size();
  other_ = prepare_stack(end - reinterpret_cast<uintptr_t>(end) % 16, run_body, this);
}

void Coroutine::run_body(void *coroutine) noexcept {
  Coroutine &self = *static_cast<Coroutine *>(coroutine);
  try {
    self.body_();
  } catch (...) {
    self.failure_ = std::current_exception();
  }
  self.suspend();
}

void Coroutine::resume() {
  switch_stacks(&other_, other_);
  if (failure_) std::rethrow_exception(failure_);
}

void Coroutine::suspend() { switch_stacks(&other_, other_); }

} // namespace runnel::cpu
