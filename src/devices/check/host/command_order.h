#pragma once

#include "devices/check/host/calls.h"
#include "devices/check/report/finding.h"
#include "devices/check/shadow/footprint.h"
#include "protocol/kernel_map.h"
#include "runtime/queue.h"

#include <deque>
#include <thread>
#include <unordered_map>

namespace runnel::check {

/// Finds races between commands that no queue, event or wait of the host's orders, whichever way they happened to run.
/// Any thread may call it. Once a process has waited for launches on its only queue, which is in order, this sleeps
/// until another queue is made.
class CommandOrder {
public:
  struct Use {
    struct Object {
      ByteKey begin, end;
      Subject subject;
    };

    Footprint footprint;
    std::shared_ptr<const KernelMap> map; ///< Null unless the command is a launch.
    std::vector<Object> objects;
    bool synchronises = false; ///< Through atomics in SVM, perhaps with another launch.
  };

  void queue_created(const Queue &queue);
  void enqueued(Event &event, std::span<const cl_event> waits, const HostTrace &host_trace);
  void started(Event &event);
  void note_use(Event &event, Use use);
  void ended(Event &event);
  void destroyed(const Event &event);
  /// The host has learnt that the event, or all of the queue's, has ended.
  void seen(const Event &event);
  void seen(const Queue &queue);

  bool is_awake() const { return is_awake_; }
  bool follows(const Event &event);
  /// Whether all that has been enqueued is ordered with this running command, and all that will be is too if the host
  /// now waits for it.
  bool stands_alone(const Event &event);

private:
  struct Node;
  using NodePointer = std::shared_ptr<Node>;
  struct QueueState {
    uint64_t number;
    NodePointer gate; ///< What all later commands wait for.
  };

  NodePointer node_of(const Event &event) const;
  void start(const NodePointer &node);
  void see(Node &node);
  void forget_uses();
  void sleep_if_serial();
  void note_thread();
  static void compare(const Node &first, const Node &last);

  std::mutex mutex_;
  std::atomic<bool> is_awake_{false};
  bool may_overlap_ = false, has_launched_ = false;
  std::thread::id thread_; ///< The last to have made a queue or enqueued.
  bool has_several_threads_ = false;
  std::unordered_map<uint64_t, size_t> unfinished_in_queue_;
  uint64_t clock_ = 0, started_ = 0, queue_count_ = 0;
  size_t unfinished_ = 0, span_count_ = 0;
  std::unordered_map<const Queue *, QueueState> queues_;
  std::unordered_map<const Event *, NodePointer> nodes_;
  std::deque<NodePointer> recent_; ///< In the order of their starts.
};

CommandOrder &command_order();

} // namespace runnel::check
