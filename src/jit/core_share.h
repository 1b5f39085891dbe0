#pragma once

#include <cstdint>

namespace runnel::jit {

/// A compile in the background takes a core from the program. After a first burst, those of all kernels together are
/// spaced out so that they take a small share of its cores' time. An object stands for one compile, while it lasts.
class CoreShare {
public:
  enum Purpose : uint8_t {
    HotCode, ///< It gains most, so what attempts have taken never holds it back.
    Attempt,
    LongShot, ///< An attempt after several that lost. It comes last.
  };
  static bool is_due(Purpose purpose);

  CoreShare(Purpose purpose, unsigned cores, uint64_t expected_nanoseconds);
  CoreShare(const CoreShare &) = delete;
  ~CoreShare();

  /// Its life may include a wait for a free compiler, which takes no core.
  void took_at_most(uint64_t nanoseconds) { most_nanoseconds_ = static_cast<int64_t>(nanoseconds); }

private:
  void charge(int64_t nanoseconds, int64_t earliest) const;

  Purpose purpose_;
  unsigned cores_;
  int64_t expected_nanoseconds_;
  int64_t most_nanoseconds_ = INT64_MAX;
  int64_t start_;
};

/// Stands for one such wait, while it lasts. A process with many kernels leaves the rest to its next runs.
class WaitForHotCode {
public:
  /// For one wait, and for a process's waits together.
  static constexpr uint32_t most_milliseconds = 3000;

  static bool is_allowed();

  WaitForHotCode();
  WaitForHotCode(const WaitForHotCode &) = delete;
  ~WaitForHotCode();

private:
  int64_t start_;
};

} // namespace runnel::jit
