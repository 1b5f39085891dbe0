#pragma once

#include "jit/compiler_process.h"

#include <memory>

namespace runnel::jit {

/// The use of one of this process's compilers: an idle one, or else a new one. There are about as many as cores, and a
/// thread waits for its turn beyond that. Each priority has its own, so the background never holds up the foreground.
class Lease {
public:
  /// Throws CompilerFailure.
  explicit Lease(const Terms &terms);
  Lease(const Lease &) = delete;
  ~Lease();

  CompilerProcess *operator->() const { return process_.get(); }
  /// If not, it may have left for being idle.
  bool is_new() const { return is_new_; }

  struct Pool;

private:
  Pool &pool_;
  std::unique_ptr<CompilerProcess> process_;
  bool is_new_ = false;
};

/// Unless this process has had one.
void start_first_compiler();

} // namespace runnel::jit
