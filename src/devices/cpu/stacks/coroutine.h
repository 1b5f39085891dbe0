#pragma once

#include <exception>
#include <functional>
#include <span>

namespace runnel::cpu {

/// A function that runs on a stack of its own, and can pause. This is the driver's only way to switch stacks. A switch
/// makes no system call, and so leaves the signal mask alone.
class Coroutine {
public:
  /// The body starts at the first resume(), with the floating-point modes that hold now.
  Coroutine(std::span<std::byte> stack, std::function<void()> body);
  Coroutine(const Coroutine &) = delete;
  /// A body that has not ended is dropped where it stands, as nothing can unwind through a kernel's frames.
  ~Coroutine() = default;

  /// Runs the body until it pauses or ends, and passes on what it throws.
  void resume();
  /// For the body: goes back to the caller of resume().
  void suspend();

private:
  static void run_body(void *coroutine) noexcept;

  std::function<void()> body_;
  std::exception_ptr failure_;
  void *other_; ///< The stack pointer of whichever of the body and its caller is not running.
};

} // namespace runnel::cpu
