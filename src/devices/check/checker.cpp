#include "devices/check/checker.h"

#include "devices/check/host/calls.h"
#include "devices/check/host/command_order.h"
#include "devices/check/host/lent_memory.h"
#include "devices/check/host/pending.h"
#include "devices/check/host/transfers.h"
#include "devices/check/report/reporter.h"
#include "runtime/kernel.h"
#include "runtime/observer.h"
#include "runtime/sampler.h"
#include "runtime/threads.h"
#include "support/check_options.h"

#include <unistd.h>

namespace runnel::check {
namespace {

template <class T, class HandleStruct>
void note(const char *function, Handle &handle, const char *noun = T::traits.noun, size_t size = 0) {
  note_created(function, &handle, noun, &static_cast<T &>(static_cast<HandleStruct &>(handle)).context(), size);
}

void note_memory(const char *function, Memory &memory) {
  note<Memory, _cl_mem>(function, memory, memory.kind == ObjectKind::Image ? "image" : "buffer", memory.size());
  const bool has_own_block = !memory.parent() && !(memory.flags() & CL_MEM_USE_HOST_PTR);
  const std::shared_ptr<Block> block = has_own_block ? block_at(reinterpret_cast<uintptr_t>(memory.data())) : nullptr;
  if (!block) return;
  block->flags = memory.flags();
  if (memory.flags() & CL_MEM_COPY_HOST_PTR) block->mark_written(0, block->size);
}

class Checker final : public Observer {
  void created(const char *function, Handle &handle) override {
    switch (handle.kind) {
    case ObjectKind::Context:
      return note_created(function, &handle, Context::traits.noun, &static_cast<Context &>(handle), 0);
    case ObjectKind::Queue: return note<Queue, _cl_command_queue>(function, handle);
    case ObjectKind::Event:
      if (const auto &event = static_cast<Event &>(handle); !event.queue())
        per_process<LentMemory>().user_event_created(event);
      return note<Event, _cl_event>(function, handle);
    case ObjectKind::Buffer:
    case ObjectKind::Image: return note_memory(function, static_cast<Memory &>(handle));
    case ObjectKind::Sampler: return note<Sampler, _cl_sampler>(function, handle);
    case ObjectKind::Program: return note<Program, _cl_program>(function, handle);
    case ObjectKind::Kernel: return note<Kernel, _cl_kernel>(function, handle);
    default: return;
    }
  }
  void retained(Handle &handle) override { note_retained(&handle); }
  void released(const void *object) override { note_released(object); }

  void allocated_svm(const char *function, const Context &context, void *pointer, size_t size,
                     cl_svm_mem_flags flags) override {
    note_created(function, pointer, "SVM allocation", &context, size);
    const std::shared_ptr<Block> block = block_at(reinterpret_cast<uintptr_t>(pointer));
    if (!block) return;
    block->is_svm = true;
    block->flags = flags;
    if (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) block->mark_written(0, size); // The host may write it at any time.
  }

  void failed(const char *function, cl_int code, const char *code_name, const char *reason) override {
    check_failed_call(function, code, code_name, reason);
  }

  void queue_created(const Queue &queue) override { order_.queue_created(queue); }

  void enqueuing(Event &event, bool blocks) override {
    HostTrace trace = HostTrace::here();
    if (checks().transfers) per_process<LentMemory>().enqueued(event, blocks, trace);
    per_process<PendingCommands>().enqueued(event, std::move(trace));
  }
  void enqueued(Event &event, std::span<const cl_event> waits) override {
    if (order_.is_awake()) order_.enqueued(event, waits, per_process<PendingCommands>().trace_of(event));
  }
  void starts(Event &event) override {
    per_process<PendingCommands>().started(event);
    if (order_.is_awake()) order_.started(event);
    check_transfer(event);
  }
  void ends(Event &event) override {
    if (order_.is_awake()) order_.ended(event);
    per_process<LentMemory>().ended(event);
    per_process<PendingCommands>().ended(event);
  }
  void destroyed(const Event &event) override {
    if (order_.is_awake()) order_.destroyed(event);
    if (!event.queue()) per_process<LentMemory>().ended(event);
  }
  void seen(const Event &event) override {
    if (order_.is_awake()) order_.seen(event);
    per_process<LentMemory>().host_waited();
  }
  void seen(const Queue &queue) override {
    if (order_.is_awake()) order_.seen(queue);
    per_process<LentMemory>().host_waited();
  }

  CommandOrder &order_ = command_order();
};

void conclude(int status, void *) {
  if (checks().leaks && status == 0) report_leaks();
  if (!conclude_reports() || status != 0) return;
  std::fflush(nullptr);
  _exit(exit_status);
}

/// Libraries' destructors run after the program's own. A handler that one of them registers runs after them all, when
/// all that was going to be released has been.
[[gnu::destructor]] void conclude_last() {
  if (observer) on_exit(conclude, nullptr);
}

} // namespace

void start() {
  if (checks().any()) observer = new Checker;
}

} // namespace runnel::check
