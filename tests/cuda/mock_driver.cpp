// Stands in for libcuda.so.1. Streams are threads, device addresses cannot be read by the host, and misuse of the API
// ends the process. PTX is never run: either it is assembled, where ptxas is installed, or the kernels of kernels.h
// have twins here.
#include "mock_driver.h"

#include "libcuda/driver.h"
#include "protocol/gpu_abi.h"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

using namespace runnel::cuda;
using Clock = std::chrono::steady_clock;

namespace {

int setting(const char *name, int usual) { return getenv(name) ? std::stoi(getenv(name)) : usual; }

void insist(bool holds, const char *rule) {
  if (holds) return;
  fprintf(stderr, "mock libcuda: %s\n", rule);
  abort();
}

constexpr uintptr_t device_bit = uintptr_t{1} << 62;
constexpr size_t memory_bytes = 256 << 20;

struct Block {
  size_t size;
  OpaqueContext *owner;
  bool is_hosts;
};

std::mutex mutex;
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): never destroyed, as the driver may call during exit.
auto &blocks = *new std::map<const std::byte *, Block>;
thread_local OpaqueContext *contexts[16];
thread_local size_t depth = 0;
thread_local unsigned capture_mode = 0;
enum Capture : uint8_t { None, Recording, Spoilt };
std::atomic<Capture> capture{None};

constexpr Result device_unavailable{46}, capture_unsupported{900}, capture_invalidated{901}, unknown_error{999};

void wait_while(const auto &condition) {
  while (condition()) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

/// For a call that CUDA forbids while any thread captures a graph.
bool spoils_capture() {
  if (capture == None || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
  return capture = Spoilt, true;
}

} // namespace

/// One stands for all of a card's, as a fault in any is a fault in all, for the rest of the process.
struct runnel::cuda::OpaqueContext {
  std::atomic<Result> fault{CUDA_SUCCESS};
  std::atomic<int> own_users{0}, primary_users{0};
  size_t used = 0;
};

struct runnel::cuda::OpaqueStream {
  void post(std::function<void()> job) {
    const std::lock_guard lock(guard);
    jobs.push_back(std::move(job));
    posted.notify_one();
  }
  void serve() {
    for (std::unique_lock lock(guard);; jobs.pop_front()) {
      posted.wait(lock, [&] { return !jobs.empty(); });
      const std::function<void()> &job = jobs.front();
      if (!job) return;
      lock.unlock();
      wait_while([] { return mock_trouble.is_stalled.load(); });
      if (context->fault == CUDA_SUCCESS) job();
      lock.lock();
    }
  }

  OpaqueContext *context;
  std::mutex guard;
  std::condition_variable posted;
  std::deque<std::function<void()>> jobs;
  std::thread thread{[this] { serve(); }};
};

struct runnel::cuda::OpaqueEvent {
  struct Record {
    std::atomic<bool> passed{false};
    Clock::time_point time;
  };

  bool timed;
  std::shared_ptr<Record> latest;
};

struct runnel::cuda::OpaqueGraph {
  std::deque<std::function<void()>> jobs;
};
struct runnel::cuda::OpaqueGraphExec : OpaqueGraph {};

struct runnel::cuda::OpaqueModule {
  std::string ptx;
  std::string kernel;
  unsigned max_threads = 0;
  int max_dynamic_bytes = 48 << 10;
};
struct runnel::cuda::OpaqueLibrary {
  std::string ptx;
  ModuleHandle module = nullptr;
};

namespace {

OpaqueContext cards[4];

OpaqueContext &current() {
  insist(depth > 0, "no context is current");
  return *contexts[depth - 1];
}

bool is_in_a_block(const std::byte *address) {
  const std::lock_guard lock(mutex);
  const auto after = blocks.upper_bound(address);
  return after != blocks.begin() && address < std::prev(after)->first + std::prev(after)->second.size;
}

/// Where the host finds bytes that the current device must be able to reach.
std::byte *reach(const std::byte *address, size_t size) {
  const std::lock_guard lock(mutex);
  const auto after = blocks.upper_bound(address);
  insist(after != blocks.begin(), "an address is neither on the device nor pinned");
  const auto &[start, block] = *std::prev(after);
  insist(address + size <= start + block.size, "a range is not within one block that is on the device or pinned");
  insist(block.is_hosts || block.owner == &current(), "an address is another device's");
  return reinterpret_cast<std::byte *>(reinterpret_cast<uintptr_t>(address) & ~device_bit);
}

Result post(StreamHandle stream, std::function<void()> job) {
  insist(stream && stream->context == &current(), "a stream is not the current context's");
  stream->post(std::move(job));
  return current().fault;
}

void add_block(const std::byte *start, size_t size, bool is_hosts) {
  const std::lock_guard lock(mutex);
  const auto after = blocks.lower_bound(start + size);
  insist(after == blocks.begin() || std::prev(after)->first + std::prev(after)->second.size <= start,
         "pages are pinned twice");
  blocks[start] = {size, &current(), is_hosts};
  mock_counts.pinned_blocks += is_hosts;
}

size_t remove_block(const std::byte *start) {
  const std::lock_guard lock(mutex);
  insist(blocks.contains(start), "no block starts there");
  const Block block = blocks.extract(start).mapped();
  mock_counts.pinned_blocks -= block.is_hosts;
  return block.size;
}

Result leave_context(OpaqueContext &card, std::atomic<int> &users) {
  const std::lock_guard lock(mutex);
  insist(users-- > 0, "a context is released twice");
  --mock_counts.open_contexts;
  if (card.own_users + card.primary_users > 0) return CUDA_SUCCESS;
  const auto is_left = [&](const auto &block) { return block.second.owner == &card; };
  insist(!std::erase_if(blocks, is_left) || card.fault != CUDA_SUCCESS, "memory is left in a context");
  return CUDA_SUCCESS;
}

Result answer_query(bool is_done) {
  std::this_thread::yield();
  if (current().fault != CUDA_SUCCESS) return current().fault;
  if (spoils_capture()) return capture_unsupported;
  if (mock_trouble.failing_queries > 0) return --mock_trouble.failing_queries, unknown_error;
  return is_done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

template <class T> T parameter(void **parameters, size_t index) { return *static_cast<T *>(parameters[index]); }

/// The twin of a kernel, for one grid.
std::function<void()> twin_of(const std::string &name, const unsigned (&grid)[3], const unsigned (&block)[3],
                              void **parameters) {
  const auto record = parameter<runnel::gpu::LaunchRecord>(parameters, 0);
  if (setting("MOCK_CUDA_ASSEMBLES", 0)) return [] {};
  if (name == "go_astray" && record.fault_word)
    return [record] { *reinterpret_cast<std::atomic<uint64_t> *>(record.fault_word) = record.serial; };
  if (name == "go_astray") return [&context = current()] { context.fault = CUDA_ERROR_ILLEGAL_ADDRESS; };
  if (name == "linger")
    return [time = std::chrono::milliseconds(parameter<int>(parameters, 1))] { std::this_thread::sleep_for(time); };
  if (name == "sized") {
    const bool is_large = block[0] > 256;
    mock_counts.grids_of_large_blocks += is_large;
    mock_counts.grids_of_thin_warps += block[0] < 32;
    const std::chrono::milliseconds time(is_large ? mock_trouble.large_block_milliseconds
                                                  : mock_trouble.small_block_milliseconds);
    return [time] { std::this_thread::sleep_for(time); };
  }
  if (name != "mix_in") return [] {};
  const size_t width = record.global_size[0], height = record.global_size[1];
  auto *values = reinterpret_cast<uint32_t *>(reach(parameter<std::byte *>(parameters, 1), width * height * 4));
  const auto ids = [&](size_t d) {
    const size_t first = record.first_group[d] * record.enqueued_size[d];
    return std::pair(first, first + size_t{grid[d]} * block[d]);
  };
  return [=, columns = ids(0), rows = ids(1), term = parameter<uint32_t>(parameters, 2)] {
    insist(columns.second <= width && rows.second <= height, "a grid passes its range");
    for (size_t y = rows.first; y < rows.second; ++y)
      for (size_t x = columns.first; x < columns.second; ++x) values[y * width + x] = values[y * width + x] * 3 + term;
  };
}

std::function<void()> job_of(const GridLaunch &launch) {
  const auto &[function, grid, block, local_bytes, parameters, extra] = launch;
  const OpaqueModule &module = *reinterpret_cast<ModuleHandle>(function);
  const unsigned threads = block[0] * block[1] * block[2];
  insist(grid[0] && grid[1] && grid[2] && grid[1] <= 0xffff && grid[2] <= 0xffff, "a grid is empty or too large");
  insist(threads && threads <= module.max_threads && block[2] <= 64, "a block is empty or too large");
  insist(local_bytes <= static_cast<unsigned>(module.max_dynamic_bytes), "a launch has too much shared memory");
  return [record = parameter<runnel::gpu::LaunchRecord>(parameters, 0),
          twin = twin_of(module.kernel, grid, block, parameters)] {
    if (record.progress_word) *reinterpret_cast<std::atomic<uint64_t> *>(record.progress_word) = record.serial;
    twin();
  };
}

bool assembles([[maybe_unused]] const std::string &ptx) {
#ifdef PTXAS
  const char *command =
      "f=$(mktemp); cat >\"$f\"; '" PTXAS "' -O1 -arch sm_90a -o /dev/null \"$f\"; s=$?; rm \"$f\"; exit $s";
  FILE *assembler = popen(command, "w"); // NOLINT(bugprone-command-processor): the command is fixed.
  fputs(ptx.c_str(), assembler);
  return pclose(assembler) == 0;
#else
  return true;
#endif
}

} // namespace

#pragma GCC visibility push(default)
MockCounts mock_counts;
MockTrouble mock_trouble;

extern "C" {

Result cuDriverGetVersion(int *version) { return *version = setting("MOCK_CUDA_VERSION", 13000), CUDA_SUCCESS; }
Result cuInit(unsigned) { return ++mock_counts.starts, CUDA_SUCCESS; }
Result cuGetErrorString(Result, const char **text) { return *text = "the mock's error", CUDA_SUCCESS; }
Result cuDeviceGetCount(int *count) { return *count = setting("MOCK_CUDA_DEVICES", 2), CUDA_SUCCESS; }
Result cuDeviceGet(int *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
Result cuDeviceGetName(char *name, int size, int device) {
  return snprintf(name, size, "Mock GPU %d", device), CUDA_SUCCESS;
}
Result cuDeviceGetUuid_v2(void *uuid, int device) { return std::memset(uuid, device + 1, 16), CUDA_SUCCESS; }
Result cuDeviceTotalMem_v2(size_t *bytes, int) { return *bytes = memory_bytes, CUDA_SUCCESS; }

Result cuDeviceGetAttribute(int *value, Attribute which, int) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR            ? setting("MOCK_CUDA_CAPABILITY", 9)
           : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR          ? 0
           : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 227 << 10
           : which == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE                      ? setting("MOCK_CUDA_COMPUTE_MODE", 0)
           : which == CU_DEVICE_ATTRIBUTE_MAX_PITCH                         ? 1 << 20
                                                                            : 1;
  return CUDA_SUCCESS;
}

Result cuCtxPushCurrent_v2(ContextHandle context) { return contexts[depth++] = context, CUDA_SUCCESS; }
Result cuCtxPopCurrent_v2(ContextHandle *context) { return *context = contexts[--depth], CUDA_SUCCESS; }
Result cuCtxGetCurrent(ContextHandle *context) { return *context = depth ? &current() : nullptr, CUDA_SUCCESS; }

Result cuDevicePrimaryCtxRetain(ContextHandle *context, int device) {
  if (device == 0 && mock_trouble.is_taken) return device_unavailable;
  if (cards[device].fault != CUDA_SUCCESS) return cards[device].fault;
  const std::lock_guard lock(mutex);
  ++mock_counts.contexts, ++mock_counts.open_contexts, ++cards[device].primary_users;
  return *context = &cards[device], CUDA_SUCCESS;
}
Result cuDevicePrimaryCtxRelease_v2(int device) { return leave_context(cards[device], cards[device].primary_users); }
Result cuDevicePrimaryCtxGetState(int device, unsigned *, int *active) {
  return *active = cards[device].primary_users > 0, CUDA_SUCCESS;
}

/// Whatever keeps a card from giving its primary context keeps it from giving another.
Result cuCtxCreate_v2(ContextHandle *context, unsigned, int device) {
  insist(setting("MOCK_CUDA_COMPUTE_MODE", 0) != CU_COMPUTEMODE_EXCLUSIVE_PROCESS, "the host is locked out");
  if (const Result result = cuDevicePrimaryCtxRetain(context, device); result != CUDA_SUCCESS) return result;
  ++cards[device].own_users, --cards[device].primary_users;
  return cuCtxPushCurrent_v2(*context);
}
Result cuCtxDestroy_v2(ContextHandle context) { return leave_context(*context, context->own_users); }

Result cuThreadExchangeStreamCaptureMode(unsigned *mode) { return std::swap(*mode, capture_mode), CUDA_SUCCESS; }
Result cuStreamBeginCapture_v2(StreamHandle, unsigned) { return capture = Recording, CUDA_SUCCESS; }
Result cuStreamEndCapture(StreamHandle, GraphHandle *) {
  return capture.exchange(None) == Spoilt ? capture_invalidated : CUDA_SUCCESS;
}

Result cuMemGetInfo_v2(size_t *free, size_t *total) {
  const std::lock_guard lock(mutex);
  return *free = memory_bytes - current().used, *total = memory_bytes, CUDA_SUCCESS;
}

Result cuMemAlloc_v2(std::byte **address, size_t size) {
  if (current().fault != CUDA_SUCCESS) return current().fault;
  if (spoils_capture()) return capture_unsupported;
  if (const std::lock_guard lock(mutex); current().used + size > memory_bytes)
    return CUDA_ERROR_OUT_OF_MEMORY;
  else
    current().used += size;
  void *bytes = std::aligned_alloc(256, (size + 255) / 256 * 256);
  std::memset(bytes, 0xcd, std::min<size_t>(size, 4 << 20));
  *address = reinterpret_cast<std::byte *>(reinterpret_cast<uintptr_t>(bytes) | device_bit);
  return add_block(*address, size, false), CUDA_SUCCESS;
}

Result cuMemAllocManaged(std::byte **address, size_t size, unsigned) {
  if (current().fault != CUDA_SUCCESS) return current().fault;
  if (const std::lock_guard lock(mutex); true) current().used += size;
  *address = static_cast<std::byte *>(std::aligned_alloc(256, (size + 255) / 256 * 256));
  return add_block(*address, size, true), CUDA_SUCCESS;
}

Result cuMemFree_v2(std::byte *address) {
  if (current().fault != CUDA_SUCCESS) return current().fault;
  if (spoils_capture()) return capture_unsupported;
  wait_while([] { return mock_trouble.is_stalled.load(); });
  std::byte *bytes = reach(address, 0);
  const size_t size = remove_block(address);
  std::free(bytes);
  const std::lock_guard lock(mutex);
  return current().used -= size, CUDA_SUCCESS;
}

Result cuMemHostRegister_v2(std::byte *address, size_t size, unsigned) {
  if (current().fault == CUDA_SUCCESS) add_block(address, size, true);
  return current().fault;
}
Result cuMemHostUnregister(std::byte *address) {
  if (current().fault != CUDA_SUCCESS) return current().fault;
  wait_while([] { return mock_trouble.is_stalled.load(); });
  return remove_block(address), CUDA_SUCCESS;
}
Result cuMemHostAlloc(std::byte **address, size_t size, unsigned flags) {
  return cuMemHostRegister_v2(*address = new std::byte[size], size, flags);
}
Result cuMemFreeHost(std::byte *address) {
  const Result result = cuMemHostUnregister(address);
  if (result == CUDA_SUCCESS) delete[] address;
  return result;
}

Result cuMemcpyAsync(std::byte *to, const std::byte *from, size_t size, StreamHandle stream) {
  const auto on_device = [](const std::byte *address) {
    return (reinterpret_cast<uintptr_t>(address) & device_bit) != 0;
  };
  const bool crosses = on_device(to) != on_device(from), is_pageable = on_device(to) && !is_in_a_block(from);
  if (crosses && setting("MOCK_CUDA_REFUSES_COPIES", 0)) return CUDA_ERROR_OUT_OF_MEMORY;
  if (size == mock_trouble.doomed_copy_bytes) {
    ++mock_trouble.doomed_copies;
    wait_while([&] { return size == mock_trouble.doomed_copy_bytes; });
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
  if (crosses) (on_device(to) ? mock_counts.bytes_up : mock_counts.bytes_down) += size;
  const std::chrono::milliseconds delay(setting("MOCK_CUDA_COPY_MILLISECONDS", 0));
  if (is_pageable) wait_while([] { return mock_trouble.is_stalled.load(); });
  return post(stream, [to = reach(to, size), from = is_pageable ? from : reach(from, size), size, delay] {
    std::this_thread::sleep_for(delay);
    std::memcpy(to, from, size);
  });
}

Result cuMemcpy3DAsync_v2(const BoxCopy *copy, StreamHandle stream) {
  const auto [width, rows, slices] = copy->region;
  for (const BoxCopy::Side &side : {copy->from, copy->to})
    insist(side.row_pitch >= width && side.row_pitch <= 1 << 20 && side.rows_in_slice >= rows,
           "a box's pitches are wrong");
  for (size_t row = 0; row < rows * slices; ++row) {
    const auto in = [&](const BoxCopy::Side &side) {
      return side.address + (row / rows * side.rows_in_slice + row % rows) * side.row_pitch;
    };
    cuMemcpyAsync(in(copy->to), in(copy->from), width, stream);
  }
  return current().fault;
}

Result cuMemsetD8Async(std::byte *to, uint8_t value, size_t count, StreamHandle stream) {
  const std::chrono::milliseconds delay(setting("MOCK_CUDA_COPY_MILLISECONDS", 0));
  return post(stream, [=, to = reach(to, count)] {
    std::this_thread::sleep_for(delay);
    std::memset(to, value, count);
  });
}

Result cuMemsetD32Async(std::byte *to, uint32_t value, size_t count, StreamHandle stream) {
  insist(reinterpret_cast<uintptr_t>(to) % 4 == 0, "words are misaligned");
  return post(stream, [=, to = reinterpret_cast<uint32_t *>(reach(to, 4 * count))] { std::fill_n(to, count, value); });
}

Result cuStreamCreateWithPriority(StreamHandle *stream, unsigned, int) {
  return *stream = new OpaqueStream{&current()}, current().fault;
}

Result cuStreamDestroy_v2(StreamHandle stream) {
  post(stream, {});
  stream->thread.join();
  delete stream;
  return CUDA_SUCCESS;
}

Result cuStreamQuery(StreamHandle stream) {
  std::unique_lock lock(stream->guard);
  const bool is_idle = stream->jobs.empty();
  lock.unlock();
  return answer_query(is_idle);
}

Result cuStreamWaitEvent(StreamHandle stream, EventHandle event, unsigned) {
  return post(stream, [record = event->latest, &context = current()] {
    wait_while([&] { return !record->passed && context.fault == CUDA_SUCCESS; });
  });
}

Result cuEventCreate(EventHandle *event, unsigned flags) {
  return *event = new OpaqueEvent{!(flags & CU_EVENT_DISABLE_TIMING)}, current().fault;
}
Result cuEventDestroy_v2(EventHandle event) { return delete event, current().fault; }

Result cuEventRecord(EventHandle event, StreamHandle stream) {
  ++mock_counts.records;
  event->latest = std::make_shared<OpaqueEvent::Record>();
  return post(stream, [record = event->latest] { record->time = Clock::now(), record->passed = true; });
}

Result cuEventQuery(EventHandle event) { return answer_query(event->latest->passed); }

Result cuEventElapsedTime(float *milliseconds, EventHandle start, EventHandle end) {
  insist(start->timed && end->timed && start->latest->passed && end->latest->passed, "an event has no time");
  const std::chrono::duration<float, std::milli> time = end->latest->time - start->latest->time;
  return *milliseconds = time.count(), CUDA_SUCCESS;
}

Result cuModuleLoadDataEx(ModuleHandle *module, const void *image, unsigned, JitOption *, void **) {
  const std::string ptx = static_cast<const char *>(image);
  if (setting("MOCK_CUDA_ASSEMBLES", 0) && !assembles(ptx)) return CUDA_ERROR_INVALID_PTX;
  if (mock_trouble.refused_modules > 0) {
    --mock_trouble.refused_modules;
    return CUDA_ERROR_INVALID_PTX;
  }
  ++mock_counts.loads;
  std::this_thread::sleep_for(std::chrono::milliseconds(mock_trouble.load_milliseconds));
  --mock_counts.loads;
  ++mock_counts.modules;
  mock_counts.modules_with_pinned_ids += ptx.find("%smid") != std::string::npos;
  return *module = new OpaqueModule{ptx}, current().fault;
}

Result cuModuleGetLoadingMode(unsigned *mode) {
  return *mode = setting("MOCK_CUDA_LOADING_MODE", CU_MODULE_LAZY_LOADING), CUDA_SUCCESS;
}
Result cuLibraryLoadData(LibraryHandle *library, const void *image, JitOption *, void **, unsigned, unsigned *, void **,
                         unsigned) {
  ++mock_counts.libraries;
  return *library = new OpaqueLibrary{static_cast<const char *>(image)}, CUDA_SUCCESS;
}
Result cuLibraryGetModule(ModuleHandle *module, LibraryHandle library) {
  const Result result = cuModuleLoadDataEx(&library->module, library->ptx.c_str(), 0, nullptr, nullptr);
  return *module = library->module, result;
}
Result cuLibraryUnload(LibraryHandle library) { return delete library->module, delete library, current().fault; }

Result cuLinkCreate_v2(unsigned, JitOption *, void **, LinkHandle *) { return CUDA_ERROR_INVALID_PTX; }
Result cuLinkAddData_v2() { return CUDA_ERROR_INVALID_PTX; }
Result cuLinkDestroy(LinkHandle) { return CUDA_ERROR_INVALID_PTX; }

Result cuModuleUnload(ModuleHandle module) { return delete module, current().fault; }

Result cuModuleGetFunction(FunctionHandle *function, ModuleHandle module, const char *name) {
  module->kernel = name;
  insist(module->ptx.find(".entry " + module->kernel + "(") != std::string::npos, "the module lacks the kernel");
  module->max_threads = std::stoi(module->ptx.substr(module->ptx.find(".maxntid ") + 9, 5));
  return *function = reinterpret_cast<FunctionHandle>(module), CUDA_SUCCESS;
}

Result cuFuncGetAttribute(int *value, FunctionAttribute attribute, FunctionHandle) {
  return *value = attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES ? mock_trouble.frame_bytes.load() : 0, CUDA_SUCCESS;
}
Result cuFuncSetAttribute(FunctionHandle function, FunctionAttribute, int value) {
  return reinterpret_cast<ModuleHandle>(function)->max_dynamic_bytes = value, CUDA_SUCCESS;
}
Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, FunctionHandle, int threads, size_t) {
  return *count = 2048 / threads, CUDA_SUCCESS;
}

Result cuLaunchKernel(FunctionHandle function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                      unsigned bz, unsigned local_bytes, StreamHandle stream, void **parameters, void **) {
  if (mock_trouble.refuses_launches) return CUDA_ERROR_OUT_OF_MEMORY;
  return post(stream, job_of({function, {gx, gy, gz}, {bx, by, bz}, local_bytes, parameters}));
}

Result cuGraphCreate(GraphHandle *graph, unsigned) { return *graph = new OpaqueGraph, current().fault; }
Result cuGraphDestroy(GraphHandle graph) { return delete graph, CUDA_SUCCESS; }
Result cuGraphExecDestroy(GraphExecHandle graph) { return delete graph, CUDA_SUCCESS; }
Result cuGraphInstantiateWithFlags(GraphExecHandle *made, GraphHandle graph, uint64_t) {
  return *made = new OpaqueGraphExec{*graph}, current().fault;
}

Result cuGraphAddKernelNode(NodeHandle *node, GraphHandle graph, const NodeHandle *after, size_t count,
                            const GridLaunch *launch) {
  insist(graph->jobs.empty() ? count == 0 : count == 1 && *after == reinterpret_cast<NodeHandle>(&graph->jobs.back()),
         "a graph is not a chain");
  return *node = reinterpret_cast<NodeHandle>(&graph->jobs.emplace_back(job_of(*launch))), current().fault;
}

Result cuGraphLaunch(GraphExecHandle graph, StreamHandle stream) {
  if (mock_trouble.refuses_graphs || mock_trouble.refuses_launches) return CUDA_ERROR_OUT_OF_MEMORY;
  ++mock_counts.graphs;
  return post(stream, [jobs = graph->jobs] {
    for (const auto &job : jobs) job();
  });
}

} // extern "C"
#pragma GCC visibility pop
