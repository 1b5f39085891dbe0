#include "runtime/context.h"

#include "support/system.h"

#include <algorithm>

namespace runnel {
namespace {

struct SharedAllocation final : Allocation {
  std::byte *data() const override { return host->data(); }

  std::shared_ptr<Allocation> host;
  std::vector<std::unique_ptr<Allocation>> pins;
};

std::vector<std::shared_ptr<void>> attach_all(std::span<const Ref<Device>> devices) {
  std::vector<std::shared_ptr<void>> attachments;
  for (const Ref<Device> &device : devices) attachments.push_back(device->attach());
  return attachments;
}

} // namespace

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener)
    : Object(ObjectKind::Context), devices_(std::move(devices)), attachments_(attach_all(devices_)),
      properties_(std::move(properties)), listener_(listener),
      migrates_(std::ranges::any_of(devices_, &Device::own_memory)) {}

Context::~Context() { destructor_callbacks_.run(this); }

bool Context::has(const Device &device) const { return std::ranges::count(devices_, &device, &Ref<Device>::get) != 0; }

cl_ulong Context::max_allocation() const {
  cl_ulong largest = 0;
  for (const Ref<Device> &device : devices_) largest = std::max(largest, device->info().max_allocation);
  return largest;
}

std::unique_ptr<Allocation> Context::allocate(size_t size, size_t alignment, Contents contents) const {
  // A device that works in host memory knows best how to lay it out.
  const auto user = std::ranges::find(devices_, nullptr, &Device::own_memory);
  return (user == devices_.end() ? devices_.front() : *user)
      ->allocate(size, std::max(alignment, memory_alignment), contents);
}

std::unique_ptr<Allocation> Context::allocate_shared(size_t size, size_t alignment) const {
  if (!migrates_) return allocate(size, alignment, Contents::Zeros);
  auto shared = std::make_unique<SharedAllocation>();
  shared->host = allocate(size + system_page_bytes(), std::max(alignment, system_page_bytes()), Contents::Zeros);
  for (const Ref<Device> &device : devices_)
    if (DeviceMemory *space = device->own_memory(); space && !space->is_lost())
      shared->pins.push_back(space->pin({shared->data(), size}, shared->host));
  return shared;
}

bool Context::free_svm(const void *pointer) {
  const std::optional<SvmHeap::Block> block = svm_.find(pointer);
  const std::unique_ptr<Allocation> allocation = svm_.remove(pointer);
  if (allocation && block) stale_memory_.remove({block->begin, block->size});
  return allocation != nullptr;
}

void Context::abandon() {
  abandoned_ = true;
  stale_memory_.abandon();
}

void Context::notify(const char *message) const {
  if (listener_.function) listener_.function(message, nullptr, 0, listener_.user_data);
}

} // namespace runnel
