#include "devices/check/host/command_order.h"

#include "devices/check/report/reporter.h"
#include "support/check_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

namespace runnel::check {
namespace {

/// Commands that start further apart than this are not compared.
constexpr size_t reach = 1024;
constexpr size_t most_spans = 1 << 19;

using Span = Footprint::Span;

std::optional<std::pair<Span, Span>> first_overlap(const std::vector<Span> &first, const std::vector<Span> &second) {
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    if (a->begin < b->end && b->begin < a->end) return std::pair(*a, *b);
    a->end <= b->begin ? ++a : ++b;
  }
  return std::nullopt;
}

} // namespace

struct CommandOrder::Node {
  uint64_t queue = 0, sequence = 0;
  cl_command_type type = CL_COMMAND_USER;
  HostTrace host_trace;
  bool follows_whole_queue = false;
  std::vector<NodePointer> predecessors; ///< Until it starts.

  uint64_t enqueued_at = 0;
  uint64_t knows_until = 0; ///< It follows all that the host had seen end by then.
  uint64_t seen_at = 0;
  uint64_t start = 0;
  std::bitset<reach> follows; ///< Bit n is the command that started n before it.
  bool has_ended = false;
  std::optional<Use> use;

  void inherit(const Node &earlier) {
    knows_until = std::max(knows_until, earlier.knows_until);
    if (earlier.start && start - earlier.start < reach) follows |= earlier.follows << (start - earlier.start);
  }
  bool is_after(const Node &earlier) const {
    return follows[start - earlier.start] || (earlier.seen_at && earlier.seen_at < knows_until);
  }

  Location location(Footprint::Use how, const Span &span) const {
    const std::string_view action = how == Footprint::Read      ? "read"
                                    : how == Footprint::Updated ? "atomic update"
                                                                : "write";
    const std::string what =
        use->map ? fmt::format("kernel '{}'", use->map->kernel) : std::string(name_of_command(type));
    return {fmt::format("{} by {}, command {} of queue {}", action, what, sequence + 1, queue),
            use->map ? use->map->stack_of_slot(span.slot) : host_trace.describe()};
  }
};

CommandOrder &command_order() {
  static CommandOrder instance;
  return instance;
}

void CommandOrder::queue_created(const Queue &queue) {
  const std::lock_guard lock(mutex_);
  note_thread();
  queues_[&queue] = {++queue_count_};
  may_overlap_ = queue_count_ > 1 || !queue.in_order();
  is_awake_ = checks().races;
}

CommandOrder::NodePointer CommandOrder::node_of(const Event &event) const {
  const auto found = nodes_.find(&event);
  return found == nodes_.end() ? nullptr : found->second;
}

bool CommandOrder::follows(const Event &event) {
  if (!is_awake_) return false;
  const std::lock_guard lock(mutex_);
  return node_of(event) != nullptr;
}

void CommandOrder::note_thread() {
  const std::thread::id last = std::exchange(thread_, std::this_thread::get_id());
  has_several_threads_ |= last != std::thread::id() && last != thread_;
}

bool CommandOrder::stands_alone(const Event &event) {
  if (!is_awake_) return true;
  const std::lock_guard lock(mutex_);
  const NodePointer node = node_of(event);
  if (!node || !may_overlap_) return true;
  return event.queue()->in_order() && !has_several_threads_ && unfinished_in_queue_.size() == 1 &&
         std::ranges::all_of(recent_, [&](const NodePointer &other) {
           return !other->use || (other->start < node->start && node->is_after(*other));
         });
}

void CommandOrder::enqueued(Event &event, std::span<const cl_event> waits, const HostTrace &host_trace) {
  const std::lock_guard lock(mutex_);
  if (!is_awake_) return;
  QueueState &queue = queues_[event.queue()];
  const auto node = std::make_shared<Node>(Node{queue.number, event.sequence(), event.type(), host_trace});
  node->enqueued_at = node->knows_until = ++clock_;
  for (cl_event handle : waits) {
    const auto &earlier = *static_cast<Event *>(handle);
    if (!earlier.queue() && !node_of(earlier)) nodes_[&earlier] = std::make_shared<Node>();
    if (NodePointer known = node_of(earlier)) node->predecessors.push_back(std::move(known));
  }
  if (queue.gate) node->predecessors.push_back(queue.gate);
  const bool is_in_order = event.queue()->in_order();
  node->follows_whole_queue = !is_in_order && event.follows_all_earlier();
  if (is_in_order || event.type() == CL_COMMAND_BARRIER) queue.gate = node;
  nodes_[&event] = node;
  ++unfinished_;
  ++unfinished_in_queue_[queue.number];
  note_thread();
  has_launched_ |= event.type() == CL_COMMAND_NDRANGE_KERNEL;
}

void CommandOrder::start(const NodePointer &node) {
  node->start = ++started_;
  node->follows[0] = true;
  for (const NodePointer &earlier : std::exchange(node->predecessors, {})) node->inherit(*earlier);
  if (node->follows_whole_queue)
    for (const NodePointer &earlier : recent_)
      if (earlier->queue == node->queue && earlier->enqueued_at < node->enqueued_at) node->inherit(*earlier);
  recent_.push_back(node);
  if (recent_.size() <= reach) return;
  if (recent_.front()->use) span_count_ -= recent_.front()->use->footprint.span_count();
  recent_.front()->use.reset();
  recent_.pop_front();
}

void CommandOrder::started(Event &event) {
  const std::lock_guard lock(mutex_);
  if (const NodePointer node = node_of(event)) start(node);
}

void CommandOrder::note_use(Event &event, Use use) {
  const std::lock_guard lock(mutex_);
  const NodePointer node = node_of(event);
  if (!node || started_ - node->start >= reach) return;
  span_count_ += use.footprint.span_count();
  node->use = std::move(use);
}

void CommandOrder::ended(Event &event) {
  const std::lock_guard lock(mutex_);
  const NodePointer node = node_of(event);
  if (!node) return;
  if (!event.queue()) {
    node->knows_until = ++clock_;
    return;
  }
  if (!node->start) start(node);
  for (auto other = recent_.begin(); node->use && other != recent_.end(); ++other) {
    const Node &first = **other;
    if (first.has_ended && first.use && (first.start > node->start || !node->is_after(first))) compare(first, *node);
  }
  node->has_ended = true;
  --unfinished_;
  if (--unfinished_in_queue_[node->queue] == 0) unfinished_in_queue_.erase(node->queue);
  forget_uses();
}

/// The oldest go if there is no room. Those that the host has seen end are of no more use once nothing is pending.
void CommandOrder::forget_uses() {
  for (auto node = recent_.begin(); span_count_ > 0 && node != recent_.end(); ++node) {
    std::optional<Use> &use = (*node)->use;
    if (!use || !(*node)->has_ended || (span_count_ <= most_spans && (unfinished_ || !(*node)->seen_at))) continue;
    span_count_ -= use->footprint.span_count();
    use.reset();
  }
}

void CommandOrder::compare(const Node &first, const Node &last) {
  if (first.use->synchronises && last.use->synchronises) return;
  using enum Footprint::Use;
  const Footprint::Use overwritten = checks().same_value ? Written : Changed;
  for (const auto &[earlier, later] : {std::pair(Written, Read),
                                       {Read, Written},
                                       {Written, overwritten},
                                       {Updated, Read},
                                       {Read, Updated},
                                       {Updated, Written},
                                       {Written, Updated}}) {
    const auto overlap = first_overlap(first.use->footprint.spans[earlier], last.use->footprint.spans[later]);
    if (!overlap) continue;
    const ByteKey byte = std::max(overlap->first.begin, overlap->second.begin);
    const Use &named = last.use->map || !first.use->map ? *last.use : *first.use;
    const auto object = std::ranges::find_if(
        named.objects, [&](const Use::Object &candidate) { return candidate.begin <= byte && byte < candidate.end; });
    Finding finding{Kind::CommandRace,
                    fmt::format("{}-write data race between two commands that nothing orders",
                                earlier == Read || later == Read ? "read" : "write"),
                    named.map ? named.map->kernel : "",
                    {last.location(later, overlap->second), first.location(earlier, overlap->first)}};
    if (object != named.objects.end()) {
      finding.subject = object->subject;
      finding.message += fmt::format(", at offset {}{}", byte - object->begin,
                                     object->subject.name.empty() ? "" : " of '" + object->subject.name + "'");
    }
    finding.fix =
        first.queue == last.queue
            ? "the queue is out of order: make one command wait for the other's event, or use an in-order queue"
            : "the commands are in different queues: make one wait for the other's event, or call clFinish between "
              "them";
    if (last.use->map) finding.enqueued_at = last.host_trace.with_lines();
    report(finding);
    return;
  }
}

void CommandOrder::destroyed(const Event &event) {
  const std::lock_guard lock(mutex_);
  nodes_.erase(&event);
}

void CommandOrder::see(Node &node) {
  if (node.seen_at || !node.has_ended) return;
  node.seen_at = ++clock_;
  for (const NodePointer &earlier : recent_)
    if (!earlier->seen_at && earlier->start < node.start && node.follows[node.start - earlier->start])
      earlier->seen_at = clock_;
}

void CommandOrder::seen(const Event &event) {
  const std::lock_guard lock(mutex_);
  if (const NodePointer node = node_of(event)) see(*node);
  sleep_if_serial();
}

void CommandOrder::seen(const Queue &queue) {
  const std::lock_guard lock(mutex_);
  const uint64_t number = queues_[&queue].number;
  for (auto node = recent_.rbegin(); node != recent_.rend(); ++node)
    if ((*node)->queue == number) see(**node);
  sleep_if_serial();
}

void CommandOrder::sleep_if_serial() {
  if (may_overlap_ || !has_launched_ || unfinished_) return;
  is_awake_ = false;
  nodes_.clear();
  recent_.clear();
  span_count_ = 0;
  for (auto &[queue, state] : queues_) state.gate = nullptr;
}

} // namespace runnel::check
