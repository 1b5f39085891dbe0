#include "devices/cpu/fibres.h"

#include "devices/cpu/stacks/coroutine.h"

#include <optional>
#include <vector>

namespace runnel::cpu {
namespace {

/// Only the pages that a kernel touches take memory.
uint64_t stack_bytes(const CodeNeeds &needs) { return (needs.stack_bytes >> 20 << 20) + (2 << 20); }

uint64_t fibre_count(const LaunchRecord &launch, const CodeNeeds &needs) {
  return (launch.local_size[0] * launch.local_size[1] * launch.local_size[2] - 1) / needs.fibre_lanes + 1;
}

uint64_t bytes_per_fibre(const LaunchRecord &launch, const CodeNeeds &needs) {
  return ((launch.arena_size - launch.private_offset) / arena_alignment + 1) * arena_alignment + stack_bytes(needs);
}

class Scheduler {
public:
  enum class State : uint8_t { Ready, AtBarrier, Ended };
  static thread_local Scheduler *current;

  Scheduler(GroupFunction entry, const CodeNeeds &needs, const LaunchRecord &launch, std::byte *arena)
      : entry_(entry), arena_(arena), stack_bytes_(stack_bytes(needs)), fibres_(fibre_count(launch, needs)) {
    const uint64_t size = bytes_per_fibre(launch, needs);
    for (uint64_t index = 0; Fibre &fibre : fibres_) {
      fibre.launch = launch;
      fibre.launch.private_offset += index * size;
      fibre.launch.arena_size = fibre.launch.private_offset + size;
      fibre.launch.sub_group = index++;
    }
  }

  void run_group(uint64_t group) {
    current = this;
    group_ = group;
    for (Fibre &fibre : fibres_) {
      fibre.state = State::Ready;
      fibre.coroutine.emplace(std::span(arena_ + fibre.launch.arena_size - stack_bytes_, stack_bytes_),
                              [this] { serve(); });
    }
    while (resume(State::Ready) || resume(State::AtBarrier)) {
    }
  }

  void suspend(State state) {
    running_->state = state;
    running_->coroutine->suspend();
  }

private:
  struct Fibre {
    LaunchRecord launch;
    std::optional<Coroutine> coroutine;
    State state;
  };

  void serve() {
    entry_(&running_->launch, arena_, group_, 1);
    running_->state = State::Ended;
  }

  /// Gives one turn to each fibre in that state. Returns whether there was any.
  bool resume(State state) {
    running_ = nullptr;
    for (Fibre &fibre : fibres_) {
      if (fibre.state != state) continue;
      running_ = &fibre;
      fibre.coroutine->resume();
    }
    return running_ != nullptr;
  }

  GroupFunction entry_;
  std::byte *arena_;
  uint64_t stack_bytes_;
  std::vector<Fibre> fibres_;
  uint64_t group_ = 0;
  Fibre *running_ = nullptr;
};

thread_local Scheduler *Scheduler::current = nullptr;

} // namespace

uint64_t arena_size_for_fibres(const LaunchRecord &launch, const CodeNeeds &needs) {
  return launch.private_offset + fibre_count(launch, needs) * bytes_per_fibre(launch, needs);
}

void run_as_fibres(GroupFunction entry, const CodeNeeds &needs, const LaunchRecord &launch, std::byte *arena,
                   uint64_t first, uint64_t count) {
  Scheduler scheduler(entry, needs, launch, arena);
  for (uint64_t group = first; group < first + count; ++group) scheduler.run_group(group);
}

void yield_fibre(uint32_t) { Scheduler::current->suspend(Scheduler::State::Ready); }
void await_other_fibres(uint32_t) { Scheduler::current->suspend(Scheduler::State::AtBarrier); }

} // namespace runnel::cpu
