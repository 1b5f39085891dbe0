#pragma once

#include "runtime/event.h"
#include "support/error.h"

namespace runnel::cpu {

using Progress = Stream::Progress;

/// The cores of the worker pool that a device or a sub-device uses, one for each compute unit.
struct Cores {
  unsigned first = 0;
  unsigned count = 1;

  bool contains(unsigned core) const { return core - first < count; }
};

/// How to spread units of work over threads.
struct Split {
  uint64_t units = 1;
  uint64_t grain = 1; ///< The fewest units that are worth a claim.
  unsigned threads = 1;
  uint64_t first = 0; ///< The number of the first unit.
};

/// A run of units that is one thread's to do first. Others take from it when their own are done.
struct alignas(128) Share {
  std::atomic<uint64_t> next{0};
  uint64_t end = 0;
};

void divide(uint64_t units, std::span<Share> shares, uint64_t first = 0);

/// One thread's way of taking units from a task's shares, without a lock.
class Claims {
public:
  struct Run {
    uint64_t first;
    uint64_t count;
  };

  Claims(std::span<Share> shares, size_t own, uint64_t grain)
      : shares_(shares), current_(own), unvisited_(shares.size()), grain_(grain) {}

  /// Nothing once every unit has been claimed.
  std::optional<Run> next();

private:
  std::span<Share> shares_;
  size_t current_;
  size_t unvisited_;
  uint64_t grain_;
};

/// The work of one command, for the worker pool.
class Task {
public:
  Task(Event &event, Cores cores, Split split) : event_(&event), cores_(cores), split_(split) {}
  /// Of the driver's own, which no command waits for.
  Task(Cores cores, Split split) : cores_(cores), split_(split) {}
  virtual ~Task() = default;

  Event *event() const { return event_; }
  Cores cores() const { return cores_; }
  const Split &split() const { return split_; }

  /// Does units until none is left to claim. Several threads call this at once.
  void join(Claims claims) noexcept;
  /// Ends the command, once all threads have left.
  static void complete(std::unique_ptr<Task> task) noexcept;

protected:
  /// Does the run, and all that the claims then give.
  virtual void work(Claims::Run run, Claims &claims) = 0;
  /// Called once, after all units have been done.
  virtual void conclude() {}
  /// From conclude(): posts a task that goes on with the same command, and will end it.
  void hand_over(std::unique_ptr<Task> next);

private:
  void keep_exception() noexcept;

  Event *event_ = nullptr;
  Cores cores_;
  Split split_;
  std::atomic<bool> started_{false};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

} // namespace runnel::cpu
