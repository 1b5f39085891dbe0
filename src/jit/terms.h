#pragma once

#include "protocol/wire.h"
#include "support/error.h"

#include <chrono>
#include <stop_token>

namespace runnel::jit {

enum class Priority : uint8_t {
  Foreground,
  /// Served by compilers of their own, which give way a little. A busy kernel would starve one that gave way more.
  Background,
};

/// On which a request is made. None of them changes its reply.
struct Terms {
  Priority priority = Priority::Foreground;
  /// Another thread may cancel the request with it. That, like the deadline, takes effect within about 20 ms.
  std::stop_token stop;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
  wire::Budget budget;
  /// Whether an idle compiler of the foreground may serve it, as starting another takes about as long as a compile.
  bool may_borrow = false;
};

/// A sound request got no reply. Any other Error says what is wrong with the request itself.
class CompilerFailure : public Error {
public:
  enum class Cause : uint8_t {
    // Simpler code may still be had.
    Fault, ///< An internal error, or a fatal one of LLVM's.
    Crash,
    OutOfTime,
    OutOfMemory,
    Killed, ///< From outside, at every attempt.
    // These say nothing of the request.
    Cancelled,
    Deadline,
    Unavailable, ///< No compiler can be started.
  };

  CompilerFailure(Cause cause, const std::string &reason) : Error(CL_OUT_OF_RESOURCES, reason), cause_(cause) {}
  Cause cause() const { return cause_; }
  /// Whether this request was too much for the compiler, so that a simpler one is worth a try.
  bool is_of_request() const { return cause_ <= Cause::Killed; }

private:
  Cause cause_;
};

/// A thread that waits for a compiler looks at its terms this often.
inline constexpr std::chrono::milliseconds waiting_slice{20};

inline void require_still_wanted(const Terms &terms) {
  using enum CompilerFailure::Cause;
  if (terms.stop.stop_requested()) throw CompilerFailure(Cancelled, "the compile was cancelled");
  if (std::chrono::steady_clock::now() > terms.deadline) throw CompilerFailure(Deadline, "the compile was too late");
}

} // namespace runnel::jit
