#pragma once

#include "draft.h"
#include "type.h"

#include <array>
#include <cstdint>

namespace runnel::random_kernels {

struct Buffer {
  std::string name;
  Type element;
  size_t count;
  uint64_t data_seed;
  /// Which end touches an inaccessible page.
  bool guard_at_start;
};

struct Argument {
  enum Kind { Memory, Scalar, Local };
  Kind kind;
  std::string name;
  Type type;
  /// For each launch: an index into TestCase::buffers, a value, or a size in bytes.
  std::vector<int64_t> values;
};

struct Launch {
  using Sizes = std::array<size_t, 3>;
  Sizes global{1, 1, 1}, local{1, 1, 1}, offset{};
  bool driver_picks_group = false;
};

/// A kernel named `run` whose effect on its buffers is fully defined, and the launches to make with it, in order.
struct TestCase {
  std::string draft;
  /// Built as OpenCL C 3.0, and may use generic pointers, non-uniform groups and work-group collectives.
  bool modern = false;
  unsigned dimensions = 1;
  std::vector<Buffer> buffers;
  std::vector<Argument> arguments;
  std::vector<Launch> launches;

  const char *build_options() const { return modern ? "-cl-std=CL3.0" : ""; }
};

TestCase generate(uint64_t seed);

/// The source, after a comment that gives the buffers and launches.
std::string describe(const TestCase &test, const Cuts &cuts);

} // namespace runnel::random_kernels
