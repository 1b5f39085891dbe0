#pragma once

#include "devices/cpu/task.h"

#include <list>

namespace runnel::cpu {

/// The threads that run tasks, on the device's cores. Cores 1 and up have a worker each. Core 0 is kept for an
/// application thread that waits, so that it need neither sleep nor compete with a worker for a core; a stand-in
/// thread takes the core when work has been left waiting. A core gets the same share of each launch, and so finds its
/// data in its cache.
class WorkerPool {
public:
  static WorkerPool &get();
  WorkerPool();

  /// If this throws, the task has not been started.
  void post(std::unique_ptr<Task> task);
  /// Whether its threads have started, and have nothing to do.
  bool is_idle() const { return started_threads_ == core_count_ && used_slots_ == 0; }
  /// Helps with the commands that the event has to wait for anyway, and sleeps when there are none.
  void wait(Event &event, Cores cores);

private:
  static constexpr uint32_t closed = 1U << 31;    ///< Nothing is left to claim.
  static constexpr uint32_t completed = 1U << 30; ///< A thread has taken on completing the task.

  /// Holds one task at a time. Slots are never freed, so a thread may try to enter one at any moment.
  struct alignas(128) Slot {
    std::atomic<uint32_t> state{closed | completed}; ///< Those flags, and the number of threads inside.
    std::unique_ptr<Task> task;
    std::span<Share> shares;
    std::atomic<bool> has_worker{false}; ///< Kept only for a task with one core.

    bool admits_another() { return task->cores().count > 1 || !has_worker.exchange(true); }
  };

  /// A thread that is looking for work.
  struct Visitor {
    unsigned core = 0;
    const Event *awaited = nullptr; ///< Of an application thread.
    bool is_extra = false;          ///< Has no core, and so takes only a task that nobody else has.
    unsigned next_slot = 0;

    bool wants(const Task &task, bool is_first) const;
  };

  enum class StandIn : uint32_t { Parked, Watching, Needed };

  void start_threads();
  bool try_open(std::unique_ptr<Task> &task);
  void open_backlog();
  void announce(Cores cores, unsigned threads);
  void alert_stand_in(bool needed_now);

  bool work_on_any(Visitor &visitor);
  bool work_on(unsigned index, const Visitor &visitor);
  void leave(unsigned index);
  [[noreturn]] void run_worker(unsigned core);
  [[noreturn]] void run_stand_in();
  void serve_as_stand_in();
  void help(Event &event, bool coreed);

  const unsigned core_count_;
  std::vector<Share> shares_;
  std::array<Slot, 32> slots_;

  alignas(128) std::atomic<uint32_t> epoch_{0}; ///< Counts posts. Idle threads watch it, and sleep on it.
  std::atomic<uint32_t> open_slots_{0};         ///< A bit for each slot that may have work to claim.
  alignas(128) std::atomic<uint32_t> used_slots_{0};
  std::atomic<unsigned> sleeping_workers_{0};
  std::atomic<unsigned> sleeping_waiters_{0};
  std::atomic<bool> first_core_taken_{false};
  std::atomic<StandIn> stand_in_{StandIn::Watching};
  std::atomic<bool> has_backlog_{false};
  std::atomic<unsigned> started_threads_{0};

  std::mutex mutex_;
  std::list<std::unique_ptr<Task>> backlog_; ///< Tasks for which there was no slot.
};

/// Whether the calling thread's stack has ample room for a kernel.
bool stack_suits_kernels();

} // namespace runnel::cpu
