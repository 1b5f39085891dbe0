#include "capture/record/recorder.h"

#include "capture/format/info.h"
#include "support/log.h"
#include "support/rank.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

namespace runnel::capture::record {

cl_icd_dispatch next, own;
thread_local bool in_callback = false;
Recorder *Recorder::instance_ = nullptr;

Ticket::~Ticket() {
  if (!id) return;
  Recorder &recorder = Recorder::get();
  const auto lock = recorder.lock();
  recorder.write(Release{id});
}

// Recorders are never destroyed: programs call OpenCL from static destructors.
void Recorder::start(const RecordRequest &request) {
  instance_ = new Recorder(request);
  pthread_atfork(nullptr, nullptr, [] {
    if (instance_->writer_) instance_->writer_->disown();
    instance_ = new Recorder(instance_->request_);
  });
}

/// The first process to create the tail has the name that was asked for, or its rank's. Others add their process ids to
/// it.
void Recorder::open() {
  for (int attempt = 0; !writer_; ++attempt) {
    std::string path = path_for_this_rank(request_.path);
    if (attempt > 0) path += fmt::format(".{}", getpid());
    if (attempt > 1) path += fmt::format("-{}", attempt);
    if (attempt > 0 ? access(path.c_str(), F_OK) == 0 : !is_replaceable(path, recording_kind())) continue;
    if (auto tail = File::create_new(path + std::string(Tail::suffix)))
      writer_.emplace(File(path, O_RDWR | O_CREAT), tail);
  }
  writer_->write(Process{program_invocation_name, static_cast<uint64_t>(getpid())});
}

void Recorder::stop(const char *reason) {
  stopped_ = true;
  if (writer_) writer_->give_up();
  warn("the recording stops here: {}", reason);
}

void Recorder::note_gap(const std::string &what) {
  constexpr size_t limit = 100;
  const auto locked = lock();
  if (gaps_.size() >= limit || !gaps_.insert(what).second) return;
  write(Gap{what});
  warn("not recorded: {}", what);
}

void Recorder::lose_track(const std::string &what) {
  const auto locked = lock();
  has_lost_track = true;
  note_gap(what);
}

cl_mem Recorder::note_foreign(cl_mem memory, const std::string &what) {
  const auto locked = lock();
  if (memory && foreign_memories.insert(memory).second) note_gap(what);
  return memory;
}

Id Recorder::device_id(cl_device_id device) {
  Id &id = devices_[device];
  if (id) return id;
  const auto platform = info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  id = new_id();
  write(Device{id, info_text(next.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
               info_text(next.clGetPlatformInfo, platform, CL_PLATFORM_VERSION),
               info_text(next.clGetDeviceInfo, device, CL_DEVICE_NAME),
               info_text(next.clGetDeviceInfo, device, CL_DRIVER_VERSION)});
  return id;
}

std::shared_ptr<ContextState> Recorder::context(cl_context handle) {
  if (const auto known = contexts_.find(handle); known != contexts_.end())
    if (auto state = known->second.lock()) return state;
  std::erase_if(contexts_, [](const auto &entry) { return entry.second.expired(); });
  auto state = std::make_shared<ContextState>(handle);
  const auto devices = info_list<cl_device_id>(next.clGetContextInfo, handle, CL_CONTEXT_DEVICES);
  if (!devices.empty()) state->own_queue = next.clCreateCommandQueue(handle, state->device = devices[0], 0, nullptr);
  for (const cl_device_id device : devices)
    state->shares_host_memory |= info<cl_bool>(next.clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  contexts_[handle] = state;
  return state;
}

std::shared_ptr<QueueState> Recorder::add_queue(cl_command_queue handle) {
  const auto device = handle ? info<cl_device_id>(next.clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE) : nullptr;
  if (!device) return nullptr;
  const auto properties = info<cl_command_queue_properties>(next.clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  if (properties & CL_QUEUE_ON_DEVICE) note_gap("a device-side queue");
  auto state = std::make_shared<QueueState>();
  state->context = context(info<cl_context>(next.clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT));
  state->in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  state->ticket.id = new_id();
  write(Queue{state->ticket.id, device_id(device), properties});
  queues.add(handle, state);
  return state;
}

std::shared_ptr<QueueState> Recorder::queue(cl_command_queue handle) {
  auto state = queues.find(handle);
  return state ? std::move(state) : add_queue(handle); // Extensions make queues that no layer sees.
}

std::shared_ptr<MemoryState> Recorder::svm_at(const void *pointer) const {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  auto found = svm.upper_bound(address);
  if (found == svm.begin()) return nullptr;
  --found;
  return address - found->first < found->second->described.size ? found->second : nullptr;
}

} // namespace runnel::capture::record
