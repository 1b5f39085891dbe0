#include "capture/format/geometry.h"
#include "capture/format/info.h"
#include "capture/record/hooks.h"
#include "capture/record/host_memory.h"

namespace runnel::capture::record {
namespace {

using Table = cl_icd_dispatch;
constexpr cl_mem_flags from_host = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
/// With these, vendors' extensions put an object over memory from elsewhere, and `host_ptr` only describes that.
constexpr cl_mem_flags external_flags = cl_mem_flags{7} << 29;
constexpr const char *imported = "memory that is imported, or has an extension's properties";

/// OpenCL has none of its own. Those of extensions import what another API or process has filled.
bool has_any(const cl_mem_properties *properties) { return properties && *properties; }

/// New memory holds anything, which no replay could match. So it holds zeros, here and there.
bool clear(const MemoryState &memory) {
  const cl_command_queue queue = memory.context->own_queue;
  if (!queue || in_callback) return false;
  const Region region = whole(memory.described);
  const cl_uint zeros[4] = {};
  const size_t size = memory.described.size, pattern = size % sizeof zeros ? 1 : sizeof zeros;
  cl_event event = nullptr;
  if (memory.is_unified)
    function_for<decltype(clEnqueueMemFillINTEL)>(memory.context->device, "clEnqueueMemFillINTEL")(
        queue, memory.svm, zeros, pattern, size, 0, nullptr, &event);
  else if (memory.svm)
    next.clEnqueueSVMMemFill(queue, memory.svm, zeros, pattern, size, 0, nullptr, &event);
  else if (is_image(memory.described))
    next.clEnqueueFillImage(queue, memory.handle, zeros, region.origin.data(), region.extent.data(), 0, nullptr,
                            &event);
  else
    next.clEnqueueFillBuffer(queue, memory.handle, zeros, pattern, 0, size, 0, nullptr, &event);
  if (!event) return false;
  next.clWaitForEvents(1, &event);
  next.clReleaseEvent(event);
  return true;
}

void enter(const std::shared_ptr<MemoryState> &memory, cl_context context, HostRows rows) {
  Recorder &recorder = Recorder::get();
  Memory &described = memory->described;
  auto lock = recorder.lock();
  memory->context = memory->parent ? memory->parent->context : recorder.context(context);
  described.id = memory->ticket.id = recorder.new_id();
  described.parent = memory->parent ? memory->parent->described.id : 0;
  recorder.write(described);
  if (memory->svm)
    recorder.svm[reinterpret_cast<uintptr_t>(memory->svm)] = memory;
  else
    recorder.memories.add(memory->handle, memory);
  if (memory->parent) return;
  if (rows.start) {
    recorder.write(Write{{}, whole(described), store_rows(*memory, whole(described), rows), Write::Cause::Creation});
    if ((described.flags & CL_MEM_USE_HOST_PTR) && memory->context->shares_host_memory) start_watching(*memory, rows);
    return;
  }
  lock.unlock();
  const bool cleared = clear(*memory);
  lock.lock();
  memory->starts_unknown = !cleared;
  if (memory->svm && (described.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)) start_watching(*memory, {memory->svm});
}

std::shared_ptr<MemoryState> new_state(cl_mem handle, Memory::Kind kind, uint64_t size) {
  auto memory = std::make_shared<MemoryState>();
  memory->handle = handle;
  memory->described = {0, kind, handle ? info<cl_mem_flags>(next.clGetMemObjectInfo, handle, CL_MEM_FLAGS) : 0, size};
  return memory;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *where,
                         cl_int *status) {
  const cl_mem buffer = next.clCreateSubBuffer(parent, flags, type, where, status);
  if (!buffer) return buffer;
  const auto &region = *static_cast<const cl_buffer_region *>(where);
  const auto memory = new_state(buffer, Memory::Kind::SubBuffer, region.size);
  memory->described.offset = region.origin;
  const auto lock = Recorder::get().lock();
  memory->parent = Recorder::get().memories.find(parent);
  if (!memory->parent) return Recorder::get().note_foreign(buffer, imported);
  if (memory->parent->parent) { // A buffer over shared virtual memory.
    memory->described.offset += memory->parent->described.offset;
    memory->parent = memory->parent->parent;
  }
  enter(memory, nullptr, {});
  return buffer;
}

Triple extent_of(const cl_image_desc &shape) {
  switch (shape.image_type) {
  case CL_MEM_OBJECT_IMAGE1D_ARRAY: return {shape.image_width, shape.image_array_size, 1};
  case CL_MEM_OBJECT_IMAGE2D: return {shape.image_width, shape.image_height, 1};
  case CL_MEM_OBJECT_IMAGE2D_ARRAY: return {shape.image_width, shape.image_height, shape.image_array_size};
  case CL_MEM_OBJECT_IMAGE3D: return {shape.image_width, shape.image_height, shape.image_depth};
  default: return {shape.image_width, 1, 1};
  }
}

cl_mem add_image(cl_mem image, cl_context context, cl_mem_flags flags, const cl_image_format *format,
                 const cl_image_desc *shape, void *host) {
  if (!image || (flags & external_flags)) return Recorder::get().note_foreign(image, imported);
  const auto memory = new_state(image, Memory::Kind::Image, 0);
  Memory &described = memory->described;
  described.image = {shape->image_type, format->image_channel_order, format->image_channel_data_type, extent_of(*shape),
                     shape->buffer ? shape->image_row_pitch : 0};
  described.size = packed_size(described, whole(described));
  if (const auto lock = Recorder::get().lock(); shape->buffer)
    memory->parent = Recorder::get().memories.find(shape->buffer);
  if (!described.size || shape->num_mip_levels > 1 || shape->num_samples || (shape->buffer && !memory->parent))
    Recorder::get().note_foreign(image, "an image of a kind that only an extension has");
  else
    enter(memory, context,
          image_rows(described, flags & from_host ? host : nullptr, shape->image_row_pitch, shape->image_slice_pitch));
  return image;
}

void *svm_alloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return add_svm(next.clSVMAlloc(context, flags, size, alignment), context, flags, size, false);
}

void svm_free(cl_context context, void *pointer) {
  forget_svm(pointer);
  next.clSVMFree(context, pointer);
}

void hook_images(Table &table) {
  hook<&Table::clCreateImage>(
      table, [](auto call, auto context, auto flags, auto format, auto shape, auto host, auto status) {
        return add_image(call(context, flags, format, shape, host, status), context, flags, format, shape, host);
      });
  hook<&Table::clCreateImageWithProperties>(
      table, [](auto call, auto context, auto properties, auto flags, auto format, auto shape, auto host, auto status) {
        const cl_mem image = call(context, properties, flags, format, shape, host, status);
        return has_any(properties) ? Recorder::get().note_foreign(image, imported)
                                   : add_image(image, context, flags, format, shape, host);
      });
  hook<&Table::clCreateImage2D>(table, [](auto call, auto context, auto flags, auto format, size_t width, size_t height,
                                          size_t row_pitch, auto host, auto status) {
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch};
    return add_image(call(context, flags, format, width, height, row_pitch, host, status), context, flags, format,
                     &shape, host);
  });
  hook<&Table::clCreateImage3D>(table, [](auto call, auto context, auto flags, auto format, size_t width, size_t height,
                                          size_t depth, size_t row_pitch, size_t slice_pitch, auto host, auto status) {
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch};
    return add_image(call(context, flags, format, width, height, depth, row_pitch, slice_pitch, host, status), context,
                     flags, format, &shape, host);
  });
}

void hook_samplers(Table &table) {
  const auto add_sampler = [](auto call, auto... args) {
    const cl_sampler sampler = call(args...);
    if (!sampler) return sampler;
    const auto ask = [&](cl_sampler_info name) { return info<cl_uint>(next.clGetSamplerInfo, sampler, name); };
    Recorder &recorder = Recorder::get();
    const auto lock = recorder.lock();
    const auto state = std::make_shared<SamplerState>();
    state->ticket.id = recorder.new_id();
    recorder.write(Sampler{state->ticket.id, ask(CL_SAMPLER_NORMALIZED_COORDS) != 0, ask(CL_SAMPLER_ADDRESSING_MODE),
                           ask(CL_SAMPLER_FILTER_MODE)});
    recorder.samplers.add(sampler, state);
    return sampler;
  };
  hook<&Table::clCreateSampler>(table, add_sampler);
  hook<&Table::clCreateSamplerWithProperties>(table, add_sampler);
  count_references<&Recorder::samplers, &Table::clRetainSampler, &Table::clReleaseSampler>(table);
}

} // namespace

cl_mem add_buffer(cl_mem buffer, cl_context context, cl_mem_flags flags, size_t size, void *host) {
  if (!buffer || (flags & external_flags)) return Recorder::get().note_foreign(buffer, imported);
  const auto memory = new_state(buffer, Memory::Kind::Buffer, size);
  if (const auto lock = Recorder::get().lock(); flags & CL_MEM_USE_HOST_PTR)
    memory->parent = Recorder::get().svm_at(host);
  if (memory->parent) {
    memory->described.kind = Memory::Kind::SubBuffer;
    memory->described.offset = static_cast<char *>(host) - static_cast<char *>(memory->parent->svm);
  }
  enter(memory, context, {flags & from_host ? host : nullptr});
  return buffer;
}

void *add_svm(void *pointer, cl_context context, cl_svm_mem_flags flags, size_t size, bool is_unified) {
  if (!pointer) return pointer;
  const auto memory = new_state(nullptr, Memory::Kind::Svm, size);
  memory->svm = pointer;
  memory->is_unified = is_unified;
  memory->described.flags = flags;
  enter(memory, context, {});
  return pointer;
}

void forget_svm(void *pointer) {
  const auto lock = Recorder::get().lock();
  Recorder::get().svm.erase(reinterpret_cast<uintptr_t>(pointer));
}

void hook_memory(Table &table) {
  hook<&Table::clCreateBuffer>(table, [](auto call, auto context, auto flags, auto size, auto host, auto status) {
    return add_buffer(call(context, flags, size, host, status), context, flags, size, host);
  });
  hook<&Table::clCreateBufferWithProperties>(
      table, [](auto call, auto context, auto properties, auto flags, auto size, auto host, auto status) {
        const cl_mem buffer = call(context, properties, flags, size, host, status);
        return has_any(properties) ? Recorder::get().note_foreign(buffer, imported)
                                   : add_buffer(buffer, context, flags, size, host);
      });
  table.clCreateSubBuffer = guarded<create_sub_buffer>;
  table.clSVMAlloc = guarded<svm_alloc>;
  table.clSVMFree = guarded<svm_free>;
  count_references<&Recorder::memories, &Table::clRetainMemObject, &Table::clReleaseMemObject>(table);
  hook_images(table);
  hook_samplers(table);
}

} // namespace runnel::capture::record
