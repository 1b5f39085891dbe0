#include "devices/cpu/debug/item_scheduler.h"

#include "devices/cpu/debug/crash_report.h"
#include "devices/cpu/debug/debugger.h"
#include "devices/cpu/debug/sub_group_exchange.h"
#include "devices/cpu/variant.h"
#include "protocol/sub_groups.h"
#include "runtime/threads.h"

#include <algorithm>

namespace runnel::cpu {
namespace {

constinit thread_local ItemScheduler *current_scheduler = nullptr;

WorkItem::Triple unflatten(uint64_t index, const uint64_t *size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

WorkItem item_at(const WorkItem::Triple &position, const LaunchRecord &launch, const uint64_t *group_size) {
  WorkItem item{.work_dim = launch.work_dim};
  for (const unsigned d : {2, 1, 0}) {
    item.global_size[d] = launch.global_size[d];
    item.global_offset[d] = launch.global_offset[d];
    item.global_id[d] = position[d] + launch.global_offset[d];
    item.enqueued_local_size[d] = group_size[d];
    item.num_groups[d] = (launch.global_size[d] - 1) / group_size[d] + 1;
    item.group_id[d] = position[d] / group_size[d];
    item.local_id[d] = position[d] % group_size[d];
    item.local_size[d] = std::min(group_size[d], launch.global_size[d] - item.group_id[d] * group_size[d]);
    item.global_linear_id = item.global_linear_id * item.global_size[d] + position[d];
    item.local_linear_id = item.local_linear_id * item.local_size[d] + item.local_id[d];
  }
  return item;
}

} // namespace

ItemScheduler::ItemScheduler(const Variant &variant, const LaunchRecord &launch, std::byte *arena)
    : launch_(launch), arena_(arena),
      entry_(reinterpret_cast<ItemFunction>(variant.object().address(entry_symbol(variant.source().info)))),
      shown_(*static_cast<WorkItem *>(variant.object().address(work_item_symbol))),
      stack_bytes_(variant.needs().stack_bytes),
      width_(compiler::sub_group_size_of(variant.source().info, sub_group_size())) {
  current_scheduler = this;
}

ItemScheduler::~ItemScheduler() { current_scheduler = nullptr; }

ItemScheduler *ItemScheduler::current() { return current_scheduler; }

void ItemScheduler::list_items(uint64_t group, const WorkItem::Triple &seen_size) {
  WorkItem::Triple first = unflatten(group, launch_.group_count);
  for (unsigned d = 0; d < 3; ++d) first[d] *= launch_.local_size[d];
  const WorkItem::Triple size = item_at(first, launch_, launch_.local_size).local_size;
  items_.clear();
  for (uint64_t index = 0; index < size[0] * size[1] * size[2]; ++index) {
    WorkItem::Triple position = unflatten(index, size.data());
    for (unsigned d = 0; d < 3; ++d) position[d] += first[d];
    items_.push_back({item_at(position, launch_, seen_size[0] ? seen_size.data() : launch_.local_size)});
  }
}

void ItemScheduler::run_group(uint64_t group, const WorkItem::Triple &seen_size) {
  list_items(group, seen_size);
  do {
    for (size_t first = 0; first < items_.size(); first += width_)
      run_sub_group(std::span(items_).subspan(first, std::min(width_, items_.size() - first)));
  } while (wake(State::Polling) || wake(State::AtBarrier));
}

bool ItemScheduler::wake(State state) {
  bool any = false;
  for (Item &item : items_) {
    if (item.state != state) continue;
    item.state = State::Ready;
    any = true;
  }
  return any;
}

void ItemScheduler::run_sub_group(std::span<Item> items) {
  do {
    for (Item &item : items)
      if (item.state == State::New || item.state == State::Ready) resume(item);
  } while (hold_earliest_meeting(items));
}

/// Unoptimised code lies in the order of its source, so those at the earliest place may yet catch up with the rest.
bool ItemScheduler::hold_earliest_meeting(std::span<Item> items) const {
  const Item *earliest = nullptr;
  for (const Item &item : items) {
    if (item.state == State::Polling) return false;
    if (item.state == State::Meeting && (!earliest || item.place < earliest->place)) earliest = &item;
  }
  if (!earliest) return false;
  std::vector<const Offer *> offers(width_);
  for (size_t lane = 0; lane < items.size(); ++lane)
    if (items[lane].state == State::Meeting && items[lane].place == earliest->place) offers[lane] = items[lane].offer;
  const std::vector<uint64_t> results = exchange(offers);
  for (size_t lane = 0; lane < items.size(); ++lane) {
    if (!offers[lane]) continue;
    items[lane].result = results[lane];
    items[lane].state = State::Ready;
  }
  return true;
}

void ItemScheduler::resume(Item &item) {
  if (item.state == State::New) {
    if (idle_.empty()) idle_.push_back(&fibres_.emplace_back(stack_bytes_));
    Fibre &fibre = *(item.fibre = idle_.back());
    idle_.pop_back();
    fibre.coroutine.emplace(fibre.stack.bytes(), [this] { serve(); });
  }
  running_ = &item;
  shown_ = item.ids;
  item.fibre->coroutine->resume();
  if (running_->state == State::Ended) idle_.push_back(running_->fibre);
}

/// Work-items that never wait follow each other on one stack.
void ItemScheduler::serve() {
  Fibre &fibre = *running_->fibre;
  fibre.outermost_frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  for (;; ++running_) {
    running_->fibre = &fibre;
    shown_ = running_->ids;
    shown_.is_chosen = announce_start(shown_.global_id);
    entry_(launch_.arguments, arena_);
    announce_end(running_->ids.global_id);
    running_->state = State::Ended;
    if (running_ == &items_.back() || running_[1].state != State::New) return;
  }
}

void ItemScheduler::abandon_running() {
  sigset_t faults; // The handler never returns, which would have unblocked its signal.
  sigemptyset(&faults);
  for (const int number : fault_signals) sigaddset(&faults, number);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
  suspend(State::Ended);
  __builtin_unreachable();
}

void ItemScheduler::suspend(State state) {
  running_->state = state;
  running_->fibre->coroutine->suspend();
}

std::vector<uintptr_t> ItemScheduler::return_addresses(uintptr_t frame) const {
  return running_stack().return_addresses(frame, running_->fibre->outermost_frame);
}

uint64_t ItemScheduler::meet(const Offer &offer, uintptr_t frame) {
  running_->offer = &offer;
  running_->place = return_addresses(frame);
  std::ranges::reverse(running_->place);
  suspend(State::Meeting);
  return running_->result;
}

void *ItemScheduler::host_symbol(std::string_view name) {
  if (name == "__runnel_item_barrier") return reinterpret_cast<void *>(+[] { current()->suspend(State::AtBarrier); });
  if (name == "__runnel_item_meet")
    return reinterpret_cast<void *>(+[](const Offer *offer) {
      return current()->meet(*offer, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
    });
  if (name == "__runnel_item_poll")
    return reinterpret_cast<void *>(+[] {
      constexpr unsigned patience = 1000;
      if (++current()->polls_ % patience == 0) current()->suspend(State::Polling);
    });
  if (name == "__runnel_item_is_private")
    return reinterpret_cast<void *>(+[](uintptr_t address) { return current()->running_stack().contains(address); });
  if (name == "__runnel_item_is_local")
    return reinterpret_cast<void *>(+[](uintptr_t address) {
      return address - reinterpret_cast<uintptr_t>(current()->arena_) < current()->launch_.private_offset;
    });
  return nullptr;
}

void run_debuggable(const Variant &variant, const LaunchRecord &launch, std::byte *arena, uint64_t first,
                    uint64_t count) {
  struct Turn : std::mutex {};
  const std::lock_guard<std::mutex> lock(per_process<Turn>());
  ItemScheduler scheduler(variant, launch, arena);
  for (uint64_t group = first; group < first + count; ++group) scheduler.run_group(group);
}

} // namespace runnel::cpu
