#pragma once

#include "runtime/object.h"

#include <span>

namespace runnel {

class Context;
class Event;
class Queue;

/// Hears of what the application and its commands do, on whichever thread does it. The checker is one.
class Observer {
public:
  virtual ~Observer() = default;

  // The application's references. An SVM allocation is released when it is freed.
  virtual void created(const char *function, Handle &handle) = 0;
  virtual void retained(Handle &handle) = 0;
  virtual void released(const void *object) = 0;
  virtual void allocated_svm(const char *function, const Context &context, void *pointer, size_t size,
                             cl_svm_mem_flags flags) = 0;
  virtual void failed(const char *function, cl_int code, const char *code_name, const char *reason) = 0;

  virtual void queue_created(const Queue &queue) = 0;
  /// Before the command has a place in its queue, so that nothing waits for it yet.
  virtual void enqueuing(Event &event, bool blocks) = 0;
  /// Before the command can start.
  virtual void enqueued(Event &event, std::span<const cl_event> waits) = 0;
  virtual void starts(Event &event) = 0;
  /// Its command is gone, and nobody can see its status yet.
  virtual void ends(Event &event) = 0;
  virtual void destroyed(const Event &event) = 0;
  /// The application can tell that the event has ended, or that all of the queue's have.
  virtual void seen(const Event &event) = 0;
  virtual void seen(const Queue &queue) = 0;
};

/// Null, unless it is set before the first object is made.
inline constinit Observer *observer = nullptr;

} // namespace runnel
