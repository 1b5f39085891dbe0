#include "capture/replay/stage.h"

#include "capture/format/codec.h"
#include "capture/format/geometry.h"

namespace runnel::capture {
namespace {

constexpr Triple no_offset{};

/// Calls an enqueue function, with the slot's queue before the arguments and its events after them.
template <class Function, class... Args>
void enqueue(const char *call, Function function, const Slot &slot, Args... args) {
  check(function(slot.queue, args..., slot.waits.size(), slot.waits.empty() ? nullptr : slot.waits.data(), slot.event),
        call);
}
#define ENQUEUE(function, ...) enqueue(#function, function, slot, __VA_ARGS__)

} // namespace

cl_mem_flags access_flags(const Memory &memory) {
  return memory.flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
}

cl_image_desc image_description(const ImageShape &image) {
  const auto [width, second, third] = image.extent;
  if (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {image.type, width, 1, 1, second};
  if (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY) return {image.type, width, second, 1, third};
  return {image.type, width, second, third, 1, image.row_pitch};
}

void Stage::check_room(const Memory &memory) const {
  const auto largest = info<cl_ulong>(clGetDeviceInfo, target_.device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  const auto total = info<cl_ulong>(clGetDeviceInfo, target_.device(), CL_DEVICE_GLOBAL_MEM_SIZE);
  require(memory.size <= largest, CL_INVALID_BUFFER_SIZE,
          "the recording has a memory object of {} bytes, which is too large: the device's limit is {}", memory.size,
          largest);
  require(allocated_ + memory.size <= total, CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the recording is too large: it needs more than the device's {} bytes of memory", total);
}

std::shared_ptr<void> Stage::allocate_svm(const Memory &memory) const {
  require(info<cl_device_svm_capabilities>(clGetDeviceInfo, target_.device(), CL_DEVICE_SVM_CAPABILITIES) != 0,
          CL_INVALID_OPERATION, "the recording uses shared virtual memory, which the device lacks");
  const cl_context context = target_.context();
  void *const pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, memory.size, 0);
  require(pointer, CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc cannot allocate {} bytes", memory.size);
  return {pointer, [context](void *allocated) { clSVMFree(context, allocated); }};
}

Owned<cl_mem> Stage::create_memory(const Memory &memory, void *svm) const {
  const cl_mem_flags flags = access_flags(memory);
  if (is_image(memory)) {
    const cl_image_format format{memory.image.channel_order, memory.image.channel_type};
    cl_image_desc shape = image_description(memory.image);
    if (memory.parent) shape.buffer = handle(memory.parent);
    return create("clCreateImage", clReleaseMemObject, clCreateImage, target_.context(), flags, &format, &shape,
                  nullptr);
  }
  if (svm)
    return create("clCreateBuffer", clReleaseMemObject, clCreateBuffer, target_.context(), flags | CL_MEM_USE_HOST_PTR,
                  memory.size, svm);
  if (!memory.parent)
    return create("clCreateBuffer", clReleaseMemObject, clCreateBuffer, target_.context(), flags, memory.size, nullptr);
  const cl_buffer_region region{memory.offset, memory.size};
  return create("clCreateSubBuffer", clReleaseMemObject, clCreateSubBuffer, handle(memory.parent), flags,
                CL_BUFFER_CREATE_TYPE_REGION, &region);
}

void Stage::add(const Memory &memory) {
  if (!memory.parent) check_room(memory);
  Object object{memory};
  if (memory.kind == Memory::Kind::Svm) object.svm = allocate_svm(memory);
  object.handle = create_memory(memory, object.svm.get());
  memories_.emplace(memory.id, std::move(object));
  if (memory.parent) return;
  allocated_ += memory.size;
  if (!clears_ || (memory.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))) return;
  fill({target_.queue()}, whole(memory), std::string(is_image(memory) || memory.size % 16 == 0 ? 16 : 1, '\0'));
  check(clFinish(target_.queue()), "clFinish");
}

void Stage::add(const Sampler &sampler) {
  samplers_[sampler.id] = {sampler, create("clCreateSampler", clReleaseSampler, clCreateSampler, target_.context(),
                                           sampler.normalised, sampler.addressing, sampler.filter)};
}

void Stage::release(Id id) {
  if (memories_.contains(id) && !memory(id).parent) allocated_ -= memory(id).size;
  memories_.erase(id);
  samplers_.erase(id);
}

void Stage::write(const Slot &slot, const Region &to, const char *bytes) const {
  const cl_mem object = handle(to.memory);
  if (is_image(memory(to.memory)))
    ENQUEUE(clEnqueueWriteImage, object, slot.blocking, to.origin.data(), to.extent.data(), 0, 0, bytes);
  else if (is_linear(to))
    ENQUEUE(clEnqueueWriteBuffer, object, slot.blocking, to.origin[0], to.extent[0], bytes);
  else
    ENQUEUE(clEnqueueWriteBufferRect, object, slot.blocking, to.origin.data(), no_offset.data(), to.extent.data(),
            to.row_pitch, to.slice_pitch, 0, 0, bytes);
}

void Stage::read(const Slot &slot, const Region &from, char *bytes) const {
  const cl_mem object = handle(from.memory);
  if (is_image(memory(from.memory)))
    ENQUEUE(clEnqueueReadImage, object, slot.blocking, from.origin.data(), from.extent.data(), 0, 0, bytes);
  else if (is_linear(from))
    ENQUEUE(clEnqueueReadBuffer, object, slot.blocking, from.origin[0], from.extent[0], bytes);
  else
    ENQUEUE(clEnqueueReadBufferRect, object, slot.blocking, from.origin.data(), no_offset.data(), from.extent.data(),
            from.row_pitch, from.slice_pitch, 0, 0, bytes);
}

void Stage::copy(const Slot &slot, const Region &from, const Region &to) const {
  const cl_mem source = handle(from.memory), target = handle(to.memory);
  const bool from_image = is_image(memory(from.memory)), to_image = is_image(memory(to.memory));
  if (from_image && to_image)
    ENQUEUE(clEnqueueCopyImage, source, target, from.origin.data(), to.origin.data(), from.extent.data());
  else if (from_image)
    ENQUEUE(clEnqueueCopyImageToBuffer, source, target, from.origin.data(), from.extent.data(), to.origin[0]);
  else if (to_image)
    ENQUEUE(clEnqueueCopyBufferToImage, source, target, from.origin[0], to.origin.data(), to.extent.data());
  else if (is_linear(from))
    ENQUEUE(clEnqueueCopyBuffer, source, target, from.origin[0], to.origin[0], from.extent[0]);
  else
    ENQUEUE(clEnqueueCopyBufferRect, source, target, from.origin.data(), to.origin.data(), from.extent.data(),
            from.row_pitch, from.slice_pitch, to.row_pitch, to.slice_pitch);
}

void Stage::fill(const Slot &slot, const Region &to, const std::string &pattern) const {
  if (is_image(memory(to.memory)))
    ENQUEUE(clEnqueueFillImage, handle(to.memory), pattern.data(), to.origin.data(), to.extent.data());
  else
    ENQUEUE(clEnqueueFillBuffer, handle(to.memory), pattern.data(), pattern.size(), to.origin[0], to.extent[0]);
}

void Stage::check_arguments(cl_kernel kernel, const Launch &launch) {
  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    if (launch.arguments[index].value.find_first_not_of('\0') == std::string::npos) continue;
    const auto space =
        info<cl_kernel_arg_address_qualifier>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    require((!space || space == CL_KERNEL_ARG_ADDRESS_PRIVATE) &&
                info_text(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME) != "sampler_t",
            CL_INVALID_ARG_VALUE, "argument {} is an object that the recording lacks", index);
  }
}

void Stage::set_argument(cl_kernel kernel, cl_uint index, const Argument &argument) const {
  const auto set = [&](size_t size, const void *value) {
    check(clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
  };
  const auto set_handle = [&](void *object) { set(sizeof(void *), static_cast<const void *>(&object)); };
  switch (argument.kind) {
  case Argument::Kind::Value: return set(argument.value.size(), argument.value.data());
  case Argument::Kind::NoValue: return set(argument.number, nullptr);
  case Argument::Kind::Memory: return set_handle(handle(argument.object));
  case Argument::Kind::Sampler: return set_handle(samplers_.at(argument.object).handle.get());
  case Argument::Kind::SvmPointer:
    if (!argument.object) return set_handle(nullptr);
    char *const start = static_cast<char *>(memories_.at(argument.object).svm.get());
    check(clSetKernelArgSVMPointer(kernel, index, start + argument.number), "clSetKernelArgSVMPointer");
  }
}

void Stage::launch(const Slot &slot, cl_kernel kernel, const Launch &launch) const {
  for (cl_uint index = 0; index < launch.arguments.size(); ++index)
    set_argument(kernel, index, launch.arguments[index]);
  const Range &range = launch.range;
  ENQUEUE(clEnqueueNDRangeKernel, kernel, range.dimensions, range.offset == no_offset ? nullptr : range.offset.data(),
          range.global.data(), range.local[0] ? range.local.data() : nullptr);
}

std::string Stage::contents(Id id) const {
  std::string bytes(memory(id).size, '\0');
  read({.queue = target_.queue(), .blocking = true}, whole(memory(id)), bytes.data());
  return bytes;
}

void Stage::set_contents(Id id, const std::string &bytes) const {
  require(bytes.size() == memory(id).size, bad_input, "contents have another size than their memory");
  write({target_.queue()}, whole(memory(id)), bytes.data());
  check(clFinish(target_.queue()), "clFinish");
}

std::vector<Id> Stage::roots() const {
  std::vector<Id> ids;
  for (const auto &[id, object] : memories_)
    if (!object.described.parent) ids.push_back(id);
  return ids;
}

} // namespace runnel::capture
