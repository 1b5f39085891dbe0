#pragma once

#include <atomic>
#include <cstddef>

/// What the mock libcuda has been asked to do.
struct MockCounts {
  std::atomic<size_t> starts, contexts, modules, records, graphs, bytes_up, bytes_down;
};
extern __attribute__((visibility("default"))) MockCounts mock_counts;
