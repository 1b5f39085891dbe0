#include "devices/check/host/calls.h"

#include "devices/check/report/reporter.h"
#include "runtime/event.h"
#include "runtime/threads.h"
#include "support/check_options.h"
#include "support/text.h"

#include <fmt/core.h>

#include <unordered_map>

namespace runnel::check {
namespace {

/// Whether the code is a question's answer, or the fault of something other than the call.
bool is_no_misuse(std::string_view function, cl_int code, std::string_view reason) {
  switch (code) {
  case CL_DEVICE_NOT_FOUND:
  case CL_IMAGE_FORMAT_NOT_SUPPORTED:
  case CL_KERNEL_ARG_INFO_NOT_AVAILABLE:
  case CL_INVALID_BINARY:
  case CL_BUILD_PROGRAM_FAILURE:
  case CL_COMPILE_PROGRAM_FAILURE:
  case CL_LINK_PROGRAM_FAILURE:
  case CL_DEVICE_PARTITION_FAILED:
  case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY: return true;
  case CL_INVALID_KERNEL_NAME: // PyOpenCL looks for a kernel whenever a program lacks an attribute.
    return reason.find("named '_") != std::string_view::npos;
  default: return function.starts_with("clGet") && reason.find("is not a query") != std::string_view::npos;
  }
}

std::string_view fix_for(cl_int code, std::string_view reason) {
  switch (code) {
  case CL_INVALID_ARG_SIZE:
    if (reason.find("takes") == std::string_view::npos) return "give a local argument its size in bytes";
    if (reason.find("*)") != std::string_view::npos)
      return "pass sizeof(cl_mem) and the address of the buffer's handle";
    return "pass a value of the kernel's own type. For a struct this is a sign of a layout mismatch between host and "
           "device: a float3 has the size and alignment of a float4, and `runnel layout` shows both layouts";
  case CL_INVALID_KERNEL_ARGS: return "set every argument before the launch, and keep its buffer until then";
  case CL_INVALID_WORK_ITEM_SIZE:
  case CL_INVALID_WORK_GROUP_SIZE:
    return "choose a local size within CL_KERNEL_WORK_GROUP_SIZE, and round the global size up to a multiple of it";
  default: return "correct the call, and test the code that it returns";
  }
}

class Ledger {
public:
  struct Entry {
    const char *function, *noun;
    const Context *context;
    size_t size;
    HostTrace trace;
    uint64_t serial = 0;
    size_t references = 1;
  };

  void add(const void *object, Entry entry) {
    const std::lock_guard lock(mutex_);
    entry.serial = ++serial_;
    entries_.insert_or_assign(object, std::move(entry));
  }

  void count(const void *object, int change) {
    const std::lock_guard lock(mutex_);
    const auto entry = entries_.find(object);
    if (entry == entries_.end()) return;
    entry->second.references += change;
    if (entry->second.references == 0) entries_.erase(entry);
  }

  /// A program that still holds a context has left all its cleaning up to the exit, which does no harm.
  void report_rest() {
    const std::lock_guard lock(mutex_);
    std::map<uint64_t, const Entry *> lost;
    std::map<std::string_view, size_t> left;
    const Entry *oldest = nullptr;
    for (const auto &[object, entry] : entries_)
      if (!checks().all_leaks && entries_.contains(static_cast<const _cl_context *>(entry.context))) {
        ++left[entry.noun];
        if (!oldest || entry.serial < oldest->serial) oldest = &entry;
      } else {
        lost[entry.serial] = &entry;
      }
    for (const auto &[serial, entry] : lost) report_leak(*entry);
    if (!oldest) return;
    Stack creator = oldest->trace.describe();
    if (!creator.empty()) creator.resize(1);
    // DPC++'s runtime keeps its default context to the end, whatever the program does.
    if (!creator.empty() && creator[0].module.find("libur_adapter_opencl") != std::string::npos) return;
    std::string list;
    for (const auto &[noun, count] : left) list += (list.empty() ? "" : ", ") + counted(count, noun);
    report({.kind = Kind::Leak,
            .message = "leaked at exit, with the context still held: " + list,
            .locations = {{fmt::format("created by {}", oldest->function), creator}},
            .distinction = list,
            .is_warning = true});
  }

private:
  static void report_leak(const Entry &entry) {
    report({.kind = Kind::Leak,
            .message = fmt::format("leaked {}{}: it was never released", entry.noun,
                                   entry.size ? fmt::format(" of {} bytes", entry.size) : ""),
            .locations = {{fmt::format("created by {}", entry.function), entry.trace.describe()}},
            .fix = "release it once for its creation, and once for each retain",
            .distinction = entry.noun,
            .is_warning = !checks().all_leaks && entry.noun == std::string_view(Event::traits.noun)});
  }

  std::mutex mutex_;
  uint64_t serial_ = 0;
  std::unordered_map<const void *, Entry> entries_;
};

} // namespace

std::string_view name_of_command(cl_command_type type) {
  static const std::map<cl_command_type, std::string_view> names{
      {CL_COMMAND_READ_BUFFER, "clEnqueueReadBuffer"},
      {CL_COMMAND_READ_BUFFER_RECT, "clEnqueueReadBufferRect"},
      {CL_COMMAND_WRITE_BUFFER, "clEnqueueWriteBuffer"},
      {CL_COMMAND_WRITE_BUFFER_RECT, "clEnqueueWriteBufferRect"},
      {CL_COMMAND_COPY_BUFFER, "clEnqueueCopyBuffer"},
      {CL_COMMAND_COPY_BUFFER_RECT, "clEnqueueCopyBufferRect"},
      {CL_COMMAND_FILL_BUFFER, "clEnqueueFillBuffer"},
      {CL_COMMAND_MAP_BUFFER, "clEnqueueMapBuffer"},
      {CL_COMMAND_READ_IMAGE, "clEnqueueReadImage"},
      {CL_COMMAND_WRITE_IMAGE, "clEnqueueWriteImage"},
      {CL_COMMAND_COPY_IMAGE, "clEnqueueCopyImage"},
      {CL_COMMAND_FILL_IMAGE, "clEnqueueFillImage"},
      {CL_COMMAND_UNMAP_MEM_OBJECT, "clEnqueueUnmapMemObject"},
      {CL_COMMAND_MAP_IMAGE, "clEnqueueMapImage"},
      {CL_COMMAND_SVM_MEMCPY, "clEnqueueSVMMemcpy"},
      {CL_COMMAND_SVM_MEMFILL, "clEnqueueSVMMemFill"},
      {CL_COMMAND_MEMCPY_INTEL, "clEnqueueMemcpyINTEL"},
      {CL_COMMAND_MEMFILL_INTEL, "clEnqueueMemFillINTEL"},
      {CL_COMMAND_SVM_MAP, "clEnqueueSVMMap"},
      {CL_COMMAND_COPY_IMAGE_TO_BUFFER, "clEnqueueCopyImageToBuffer"},
      {CL_COMMAND_COPY_BUFFER_TO_IMAGE, "clEnqueueCopyBufferToImage"}};
  const auto found = names.find(type);
  return found == names.end() ? "a command" : found->second;
}

void check_failed_call(const char *function, cl_int code, const char *code_name, const char *reason) {
  if (!checks().api || is_no_misuse(function, code, reason)) return;
  Stack stack = HostTrace::here().describe();
  stack.insert(stack.begin(), {function, "(Runnel)"});
  std::string distinction = code_name + (stack.size() > 1 ? stack[1].module + place_of(stack[1]) : "");
  // Bindings make all their calls from one place, so the reason counts too, but for its numbers.
  for (const char c :
       std::string_view(reason).substr(std::string_view(reason).starts_with("0x") ? std::strcspn(reason, " ") : 0))
    if (c < '0' || c > '9') distinction += c;
  report({.kind = Kind::ApiMisuse,
          .message = fmt::format("{} failed with {}: {}", function, code_name, reason),
          .locations = {{"call", std::move(stack)}},
          .fix = std::string(fix_for(code, reason)),
          .distinction = std::move(distinction)});
}

void note_created(const char *function, const void *object, const char *noun, const Context *context, size_t size) {
  if (checks().leaks) per_process<Ledger>().add(object, {function, noun, context, size, HostTrace::here()});
}

void note_retained(const void *object) { per_process<Ledger>().count(object, 1); }
void note_released(const void *object) { per_process<Ledger>().count(object, -1); }
void report_leaks() { per_process<Ledger>().report_rest(); }

} // namespace runnel::check
