#include "devices/cpu/worker_pool.h"

#include "devices/cpu/spinning.h"
#include "runtime/host_resources.h"
#include "runtime/threads.h"

#include <bit>

namespace runnel::cpu {
namespace {

using namespace std::chrono_literals;

/// How long the stand-in leaves the first core free for an application thread.
constexpr std::chrono::microseconds watch_period = 400us;

} // namespace

WorkerPool &WorkerPool::get() { return per_process<WorkerPool>(); }

WorkerPool::WorkerPool() : core_count_(core_count()), shares_(std::tuple_size_v<decltype(slots_)> * core_count_) {}

void WorkerPool::start_threads() {
  const std::lock_guard lock(mutex_);
  for (unsigned core = started_threads_; core < core_count_; core = ++started_threads_)
    require(start_thread("runnel-worker", [this, core] { core ? run_worker(core) : run_stand_in(); }),
            CL_OUT_OF_HOST_MEMORY, "the system refused a thread; RUNNEL_THREADS can ask for fewer");
}

void WorkerPool::post(std::unique_ptr<Task> task) {
  if (started_threads_.load(std::memory_order_relaxed) < core_count_) start_threads();
  if (!has_backlog_ && try_open(task)) return;
  {
    const std::lock_guard lock(mutex_);
    backlog_.push_back(std::move(task));
    has_backlog_ = true;
  }
  open_backlog(); // A slot may have come free meanwhile.
}

void WorkerPool::open_backlog() {
  const std::lock_guard lock(mutex_);
  while (!backlog_.empty() && try_open(backlog_.front())) backlog_.pop_front();
  has_backlog_ = !backlog_.empty();
}

bool WorkerPool::try_open(std::unique_ptr<Task> &task) {
  uint32_t used = used_slots_;
  do {
    if (used == UINT32_MAX) return false;
  } while (!used_slots_.compare_exchange_weak(used, used | (used + 1)));
  const unsigned index = std::countr_one(used);

  const Cores cores = task->cores();
  const Split split = task->split();
  const unsigned threads = std::min<uint64_t>({split.threads, cores.count, split.units});
  Slot &slot = slots_[index];
  slot.task = std::move(task);
  slot.shares = std::span(shares_).subspan(size_t{index} * core_count_, threads);
  slot.has_worker.store(false, std::memory_order_relaxed);
  divide(split.units, slot.shares, split.first);
  // The bit comes first: once the slot is open, a passing thread may do all the work and clear it.
  open_slots_ |= 1U << index;
  slot.state &= ~(closed | completed);
  announce(cores, threads);
  return true;
}

void WorkerPool::announce(Cores cores, unsigned threads) {
  ++epoch_;
  if (sleeping_workers_) futex_wake(&epoch_, cores.count == core_count_ ? static_cast<int>(threads) : INT_MAX);
  if (cores.contains(0)) alert_stand_in(cores.count == 1 || sleeping_waiters_);
}

void WorkerPool::alert_stand_in(bool needed_now) {
  StandIn parked = StandIn::Parked;
  if (needed_now && !first_core_taken_
          ? stand_in_.exchange(StandIn::Needed) != StandIn::Needed
          : stand_in_ == parked && stand_in_.compare_exchange_strong(parked, StandIn::Watching))
    futex_wake(&stand_in_);
}

bool WorkerPool::Visitor::wants(const Task &task, bool is_first) const {
  if (!task.cores().contains(core) || (is_extra && !is_first)) return false;
  // Any other command might keep the application's thread for long after its own has ended.
  const Event *event = task.event();
  return !awaited || event == awaited ||
         (event && event->queue() == awaited->queue() && event->sequence() < awaited->sequence() &&
          awaited->follows_all_earlier());
}

bool WorkerPool::work_on_any(Visitor &visitor) {
  const unsigned start = visitor.next_slot; // Taking slots in turn starves none.
  for (uint32_t open = std::rotr(open_slots_.load(), static_cast<int>(start)); open; open &= open - 1) {
    const unsigned index = (start + std::countr_zero(open)) % slots_.size();
    if (!work_on(index, visitor)) continue;
    visitor.next_slot = (index + 1) % slots_.size();
    return true;
  }
  return false;
}

bool WorkerPool::work_on(unsigned index, const Visitor &visitor) {
  Slot &slot = slots_[index];
  const uint32_t before = slot.state++;
  // An extra thread shares its core, and a task with one core relies on its units running one after another.
  const bool joins = !(before & closed) && visitor.wants(*slot.task, before == 0) && slot.admits_another();
  if (joins) {
    Task &task = *slot.task;
    task.join({slot.shares, (visitor.core - task.cores().first) % slot.shares.size(), task.split().grain});
    if (!(slot.state & closed) && !(slot.state.fetch_or(closed) & closed)) open_slots_ &= ~(1U << index);
  }
  leave(index);
  return joins;
}

void WorkerPool::leave(unsigned index) {
  Slot &slot = slots_[index];
  uint32_t deserted = closed;
  const uint32_t after = --slot.state;
  if (after != deserted || !slot.state.compare_exchange_strong(deserted, closed | completed)) return;
  Task::complete(std::move(slot.task));
  used_slots_ &= ~(1U << index);
  if (has_backlog_) open_backlog();
}

void WorkerPool::run_worker(unsigned core) {
  for (Visitor visitor{core};;) {
    const uint32_t seen = epoch_;
    if (work_on_any(visitor) || spin_until([&] { return epoch_ != seen; })) continue;
    ++sleeping_workers_;
    futex_wait(&epoch_, seen);
    --sleeping_workers_;
  }
}

// While tasks keep coming it looks in on a timer, so that posting one costs no system call.
void WorkerPool::run_stand_in() {
  const auto has_work = [&] { return open_slots_ && !first_core_taken_; };
  for (;;) {
    const uint32_t seen = epoch_;
    futex_wait(&stand_in_, static_cast<uint32_t>(StandIn::Watching), watch_period);
    stand_in_ = StandIn::Watching;
    if (has_work() && !first_core_taken_.exchange(true)) {
      serve_as_stand_in();
      first_core_taken_ = false;
    }
    StandIn state = StandIn::Watching;
    if (epoch_ != seen || !stand_in_.compare_exchange_strong(state, StandIn::Parked)) continue;
    if (epoch_ == seen && !has_work()) futex_wait(&stand_in_, static_cast<uint32_t>(StandIn::Parked));
    state = StandIn::Parked;
    stand_in_.compare_exchange_strong(state, StandIn::Watching);
  }
}

void WorkerPool::serve_as_stand_in() {
  for (Visitor visitor;;) {
    const uint32_t seen = epoch_;
    if (work_on_any(visitor)) continue;
    spin_until([&] { return epoch_ != seen || !used_slots_; });
    if (epoch_ == seen) return;
  }
}

void WorkerPool::help(Event &event, bool coreed) {
  Visitor visitor{.awaited = &event, .is_extra = !coreed};
  uint32_t seen = 0;
  const auto look = [&] {
    seen = epoch_;
    return work_on_any(visitor);
  };
  // Only work of its own renews the thread's time to spin, so other queues' posts cannot keep it in the core.
  while (!event.ended() &&
         (look() || (coreed && spin_until([&] { return event.ended() || (epoch_ != seen && look()); })))) {
  }
}

void WorkerPool::wait(Event &event, Cores cores) {
  if (cores.contains(0) && stack_suits_kernels()) {
    const bool coreed = !first_core_taken_.exchange(true);
    help(event, coreed);
    if (coreed) first_core_taken_ = false;
  }
  const bool sleeps = !event.ended();
  if (sleeps) ++sleeping_waiters_;
  if (open_slots_) alert_stand_in(sleeps);
  if (!sleeps) return;
  event.sleep();
  --sleeping_waiters_;
}

bool stack_suits_kernels() {
  constexpr uintptr_t ample = 1 << 20;
  struct Bounds {
    void *lowest;
    size_t size;
    bool known;
  };
  static constinit thread_local Bounds stack{};
  if (pthread_attr_t attributes;
      !std::exchange(stack.known, true) && !pthread_getattr_np(pthread_self(), &attributes)) {
    pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
    pthread_attr_destroy(&attributes);
  }
  // A coroutine's stack lies elsewhere, and fails this too.
  const uintptr_t room =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(stack.lowest);
  return room >= ample && room <= stack.size;
}

} // namespace runnel::cpu
