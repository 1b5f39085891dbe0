#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace runnel::random_kernels {

/// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same kernel everywhere.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  int64_t below(int64_t count) { return static_cast<int64_t>(bits() % static_cast<uint64_t>(count)); }
  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }
  bool chance(int percent) { return below(100) < percent; }
  template <class T> T pick(std::initializer_list<T> choices) { return choices.begin()[below(choices.size())]; }
  template <class T> T pick(const std::vector<T> &choices) { return choices[below(choices.size())]; }

private:
  uint64_t state_;
};

} // namespace runnel::random_kernels
