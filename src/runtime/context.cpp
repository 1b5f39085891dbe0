#include "runtime/context.h"

#include <algorithm>

namespace runnel {

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener)
    : Object(ObjectKind::Context), devices_(std::move(devices)), properties_(std::move(properties)),
      listener_(listener) {}

Context::~Context() { destructor_callbacks_.run(this); }

bool Context::has(const Device &device) const { return std::ranges::count(devices_, &device, &Ref<Device>::get) != 0; }

cl_ulong Context::max_allocation() const {
  cl_ulong largest = 0;
  for (const Ref<Device> &device : devices_) largest = std::max(largest, device->info().max_allocation);
  return largest;
}

std::unique_ptr<Allocation> Context::allocate(size_t size, size_t alignment) const {
  return devices_.front()->allocate(size, std::max(alignment, memory_alignment));
}

void Context::notify(const char *message) const {
  if (listener_.function) listener_.function(message, nullptr, 0, listener_.user_data);
}

} // namespace runnel
