#pragma once

#include "devices/cpu/debug/guarded_stack.h"
#include "devices/cpu/stacks/coroutine.h"
#include "protocol/cpu_abi.h"
#include "protocol/work_item.h"

#include <list>
#include <optional>
#include <string_view>

namespace runnel::cpu {

class Variant;

/// Runs debuggable code: one work-item at a time, in order, each on a stack of its own while it waits for others.
/// A debugger that steps over a barrier therefore comes back to the same work-item.
class ItemScheduler {
public:
  /// Takes over the code's variables, so only one may exist for a variant at a time.
  ItemScheduler(const Variant &variant, const LaunchRecord &launch, std::byte *arena);
  ItemScheduler(const ItemScheduler &) = delete;
  ~ItemScheduler();

  /// `seen_size` is that of the groups which the kernel sees: LaunchFacts::merged_size, or zeros.
  void run_group(uint64_t group, const WorkItem::Triple &seen_size = {});

  /// This thread's, or null.
  static ItemScheduler *current();
  /// The functions that debuggable code calls, or null for any other name.
  static void *host_symbol(std::string_view name);

  // For a signal handler that has interrupted a work-item.
  const WorkItem &running() const { return running_->ids; }
  const GuardedStack &running_stack() const { return running_->fibre->stack; }
  std::vector<uintptr_t> return_addresses(uintptr_t frame) const;
  /// Ends the work-item where it stands, and goes on with the others.
  [[noreturn]] void abandon_running();

private:
  enum class State : uint8_t { New, Ready, Polling, Meeting, AtBarrier, Ended };

  struct Fibre {
    explicit Fibre(uint64_t stack_bytes) : stack(stack_bytes) {}

    GuardedStack stack;
    std::optional<Coroutine> coroutine;
    uintptr_t outermost_frame = 0;
  };

  struct Item {
    WorkItem ids;
    State state = State::New;
    Fibre *fibre = nullptr;
    const Offer *offer = nullptr;
    std::vector<uintptr_t> place; ///< Of its offer: the calls that led there, outermost first.
    uint64_t result = 0;
  };

  void list_items(uint64_t group, const WorkItem::Triple &seen_size);
  void run_sub_group(std::span<Item> items);
  bool hold_earliest_meeting(std::span<Item> items) const;
  bool wake(State state);
  void resume(Item &item);
  void serve();
  void suspend(State state);
  /// A tail call would give up the frame that it is to walk from.
  [[clang::not_tail_called]] uint64_t meet(const Offer &offer, uintptr_t frame);

  const LaunchRecord &launch_;
  std::byte *arena_;
  ItemFunction entry_;
  WorkItem &shown_;
  uint64_t stack_bytes_;
  size_t width_; ///< Of a sub-group.
  std::vector<Item> items_;
  Item *running_ = nullptr;
  std::list<Fibre> fibres_;
  std::vector<Fibre *> idle_;
  unsigned polls_ = 0;
};

/// Runs groups as a GroupFunction would. Only one thread at a time is in debuggable code.
void run_debuggable(const Variant &variant, const LaunchRecord &launch, std::byte *arena, uint64_t first,
                    uint64_t count);

} // namespace runnel::cpu
