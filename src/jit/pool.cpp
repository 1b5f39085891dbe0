#include "jit/pool.h"

#include "runtime/host_resources.h"

#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace runnel::jit {

struct Lease::Pool {
  explicit Pool(unsigned size) : size(size), vacancies(size) { idle.reserve(size); }

  std::mutex mutex;
  std::condition_variable returned;
  const unsigned size;
  unsigned vacancies;
  std::vector<std::unique_ptr<CompilerProcess>> idle;
  std::atomic<bool> was_used{false};

  std::unique_ptr<CompilerProcess> take_place(const Terms &terms) {
    std::unique_lock lock(mutex);
    for (require_still_wanted(terms); !vacancies; require_still_wanted(terms)) returned.wait_for(lock, waiting_slice);
    --vacancies;
    was_used = true;
    if (idle.empty()) return nullptr;
    std::unique_ptr<CompilerProcess> latest = std::move(idle.back());
    idle.pop_back();
    return latest;
  }

  void leave_place(std::unique_ptr<CompilerProcess> process) {
    const std::lock_guard lock(mutex);
    if (process) idle.push_back(std::move(process));
    ++vacancies;
    returned.notify_one();
  }
};

namespace {

/// The child of a fork gets new pools, and leaves its parent's compilers alone. It is told by its id, since the copy
/// that inquires into a crash is made without fork's handlers.
Lease::Pool &pool_for(Priority priority) {
  struct Pools {
    pid_t owner = getpid();
    Lease::Pool foreground{std::max(core_count(), 2U)}, background{std::max(core_count() / 2, 1U)};
  };
  static constinit std::atomic<Pools *> instance{nullptr};
  Pools *pools = instance;
  if (!pools || pools->owner != getpid()) {
    auto fresh = std::make_unique<Pools>();
    if (instance.compare_exchange_strong(pools, fresh.get())) pools = fresh.release();
  }
  return priority == Priority::Foreground ? pools->foreground : pools->background;
}

Lease::Pool &pool_for(const Terms &terms) {
  Lease::Pool &foreground = pool_for(Priority::Foreground);
  const std::lock_guard lock(foreground.mutex);
  const bool is_idle = foreground.vacancies == foreground.size && !foreground.idle.empty();
  return terms.may_borrow && is_idle ? foreground : pool_for(terms.priority);
}

} // namespace

Lease::Lease(const Terms &terms) : pool_(pool_for(terms)), process_(pool_.take_place(terms)) {
  try {
    if (process_ && !process_->is_up_to_date()) process_.reset();
    is_new_ = !process_;
    if (is_new_) process_ = std::make_unique<CompilerProcess>(terms.priority);
  } catch (...) {
    pool_.leave_place(nullptr);
    throw;
  }
}

Lease::~Lease() {
  if (!process_->is_ready()) process_.reset();
  pool_.leave_place(std::move(process_));
}

void start_first_compiler() {
  if (!pool_for(Priority::Foreground).was_used.exchange(true)) const Lease started({});
}

} // namespace runnel::jit
