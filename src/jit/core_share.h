#pragma once

#include <cstdint>

namespace runnel::jit {

/// A compile in the background takes a core from the program. After a first burst, those of all kernels together are
/// spaced out so that they take a small share of its cores' time. An object stands for one compile, while it lasts.
class CoreShare {
public:
  /// Whether another may start. Promising ones may run further ahead of their share, and so come first.
  static bool is_due(bool is_promising);

  CoreShare(unsigned cores, uint64_t expected_nanoseconds);
  CoreShare(const CoreShare &) = delete;
  ~CoreShare();

private:
  unsigned cores_;
  int64_t expected_nanoseconds_;
  int64_t start_;
};

} // namespace runnel::jit
