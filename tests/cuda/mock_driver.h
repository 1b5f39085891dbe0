#pragma once

#include <atomic>
#include <cstddef>

/// What the mock libcuda has been asked to do.
struct MockCounts {
  std::atomic<size_t> starts, contexts, modules, modules_with_pinned_ids, records, graphs, bytes_up, bytes_down;
  std::atomic<size_t> libraries, grids_of_large_blocks, grids_of_thin_warps;
  std::atomic<size_t> open_contexts, pinned_blocks, loads; ///< At present.
};
extern __attribute__((visibility("default"))) MockCounts mock_counts;

/// How it is to misbehave.
struct MockTrouble {
  /// Another process has card 0.
  std::atomic<bool> is_taken;
  /// No stream makes progress, as when all share a hardware queue with a long kernel.
  std::atomic<bool> is_stalled;
  std::atomic<bool> refuses_launches, refuses_graphs;
  /// The next so many queries fail with an error that does not last.
  std::atomic<int> failing_queries;
  /// The assembler refuses the next so many modules, and takes so long over each.
  std::atomic<int> refused_modules, load_milliseconds;
  /// What each thread of every kernel is said to keep in memory.
  std::atomic<int> frame_bytes;
  /// What the kernel `sized` takes in blocks of up to 256 threads, and in larger ones.
  std::atomic<int> small_block_milliseconds, large_block_milliseconds;
  /// A copy of just this size takes until that changes, and then fails.
  std::atomic<size_t> doomed_copy_bytes, doomed_copies;
};
extern __attribute__((visibility("default"))) MockTrouble mock_trouble;
