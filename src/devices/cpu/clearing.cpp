#include "devices/cpu/clearing.h"

#include "devices/cpu/spinning.h"
#include "devices/cpu/worker_pool.h"
#include "runtime/host_resources.h"
#include "runtime/threads.h"

#include <cstring>

namespace runnel::cpu {
namespace {

constexpr size_t piece_bytes = 64 << 10;

/// Outlives the call, as a worker may come when all is done.
class Clearing {
public:
  Clearing(std::span<std::byte> bytes, unsigned threads)
      : bytes_(bytes), shares_(threads), unfinished_((bytes.size() + piece_bytes - 1) / piece_bytes) {
    divide(unfinished_, shares_);
  }

  /// A core gets the same share as in a launch, which then finds some of it in the cache.
  void join(unsigned core) {
    Claims claims(shares_, core % shares_.size(), 1);
    while (const std::optional<Claims::Run> run = claims.next()) {
      const std::span<std::byte> rest = bytes_.subspan(run->first * piece_bytes);
      std::memset(rest.data(), 0, std::min(rest.size(), run->count * piece_bytes));
      if (unfinished_.fetch_sub(run->count) == run->count && has_sleeper_) futex_wake(&unfinished_);
    }
  }

  void wait() {
    if (spin_until([&] { return unfinished_ == 0; })) return;
    has_sleeper_ = true;
    while (const uint32_t left = unfinished_) futex_wait(&unfinished_, left);
  }

private:
  std::span<std::byte> bytes_;
  std::vector<Share> shares_;
  std::atomic<uint32_t> unfinished_;
  std::atomic<bool> has_sleeper_{false};
};

/// Its units are the workers' places in the clearing.
class HelpingTask final : public Task {
public:
  HelpingTask(std::shared_ptr<Clearing> clearing, unsigned helpers)
      : Task({1, core_count() - 1}, {helpers, 1, helpers}), clearing_(std::move(clearing)) {}

private:
  void work(Claims::Run place, Claims &others) override {
    clearing_->join(place.first + 1);
    while (others.next()) {
    }
  }

  std::shared_ptr<Clearing> clearing_;
};

} // namespace

void clear_together(std::span<std::byte> bytes) {
  constexpr size_t worth_a_thread = 256 << 10;
  const auto threads = static_cast<unsigned>(std::min<size_t>(core_count(), bytes.size() / worth_a_thread));
  if (threads < 2 || !WorkerPool::get().is_idle()) return void(std::memset(bytes.data(), 0, bytes.size()));
  const auto clearing = std::make_shared<Clearing>(bytes, threads);
  WorkerPool::get().post(std::make_unique<HelpingTask>(clearing, threads - 1));
  clearing->join(0);
  clearing->wait();
}

} // namespace runnel::cpu
