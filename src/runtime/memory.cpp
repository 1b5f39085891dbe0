#include "runtime/memory.h"

#include "runtime/observer.h"
#include "runtime/residence.h"
#include "support/system.h"

#include <algorithm>
#include <cstring>

namespace runnel {
namespace {

ObjectKind kind_of(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_BUFFER ? ObjectKind::Buffer : ObjectKind::Image;
}

Residence::Pin when_to_pin(const Context &context, cl_mem_flags flags, size_t size) {
  constexpr size_t worth_pinning = 32 << 10;
  if (!context.migrates() || flags & CL_MEM_USE_HOST_PTR) return Residence::Pin::Never;
  if (flags & CL_MEM_ALLOC_HOST_PTR) return Residence::Pin::WhenMapped;
  return size >= worth_pinning ? Residence::Pin::WhenMovedOften : Residence::Pin::Never;
}

std::unique_ptr<Allocation> allocate_host_copy(const Context &context, cl_mem_flags flags, size_t size) {
  if (flags & CL_MEM_USE_HOST_PTR) return nullptr;
  const Contents contents = flags & CL_MEM_COPY_HOST_PTR     ? Contents::Any
                            : context.migrates() || observer ? Contents::Zeros
                                                             : Contents::ZerosWhenUsed;
  if (when_to_pin(context, flags, size) == Residence::Pin::Never)
    return context.allocate(size, memory_alignment, contents);
  return context.allocate(size + system_page_bytes(), system_page_bytes(), contents);
}

} // namespace

Memory::Memory(Context &context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr,
               std::vector<cl_mem_properties> properties)
    : Object(kind_of(type)), context_(context), type_(type), flags_(flags), properties_(std::move(properties)),
      size_(size), allocation_(allocate_host_copy(context, flags, size)),
      data_(allocation_ ? allocation_->data() : static_cast<std::byte *>(host_ptr)) {
  if (!context.migrates() || context.svm().find(data_)) return;
  residence_ = std::make_unique<Residence>(std::span(data_, size), allocation_, host_ptr != nullptr,
                                           when_to_pin(context, flags, size));
}

Memory::~Memory() = default;

Memory::Memory(Memory &parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size,
               std::vector<cl_mem_properties> properties)
    : Object(kind_of(type)), context_(parent.context_), parent_(parent), type_(type), flags_(flags),
      properties_(std::move(properties)), size_(size), data_(parent.data_ + offset) {}

void *Memory::add_mapping(const Mapping &mapping) {
  const std::lock_guard lock(mappings_mutex_);
  mappings_.push_back(mapping);
  return data_ + mapping.offset;
}

std::optional<Mapping> Memory::take_mapping(const void *address) {
  const std::lock_guard lock(mappings_mutex_);
  const auto found = std::find_if(mappings_.rbegin(), mappings_.rend(),
                                  [&](const Mapping &mapping) { return data_ + mapping.offset == address; });
  if (found == mappings_.rend()) return std::nullopt;
  const Mapping mapping = *found;
  mappings_.erase(std::next(found).base());
  return mapping;
}

cl_uint Memory::mapping_count() const {
  const std::lock_guard lock(mappings_mutex_);
  return mappings_.size();
}

void Memory::destroy() {
  kind = ObjectKind::Destroyed;
  destructor_callbacks_.run(this);
  if (!parent_) context_->stale_memory().remove({data_, size_});
  residence_.reset();
  allocation_.reset();
  parent_ = {};
  context_ = {};
  release_shell();
}

void Memory::release_shell() {
  if (shell_references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
}

WeakMemory::WeakMemory(Memory *memory) : memory_(memory) {
  if (memory_) memory_->shell_references_.fetch_add(1, std::memory_order_relaxed);
}

WeakMemory &WeakMemory::operator=(WeakMemory other) noexcept {
  std::swap(memory_, other.memory_);
  return *this;
}

WeakMemory::~WeakMemory() {
  if (memory_) memory_->release_shell();
}

Buffer::Buffer(Context &context, cl_mem_flags flags, size_t size, void *host_ptr,
               std::vector<cl_mem_properties> properties)
    : Memory(context, CL_MEM_OBJECT_BUFFER, flags, size, host_ptr, std::move(properties)) {
  if (flags & CL_MEM_COPY_HOST_PTR) std::memcpy(data(), host_ptr, size);
}

Buffer::Buffer(Buffer &parent, cl_mem_flags flags, size_t offset, size_t size)
    : Memory(parent, CL_MEM_OBJECT_BUFFER, flags, offset, size) {}

} // namespace runnel
