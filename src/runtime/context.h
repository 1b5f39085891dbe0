#pragma once

#include "runtime/destructor_callbacks.h"
#include "runtime/device.h"
#include "runtime/svm_heap.h"

namespace runnel {

class Context final : public Object<_cl_context> {
public:
  static constexpr HandleTraits traits{"context", CL_INVALID_CONTEXT, ObjectKind::Context};

  struct Listener {
    void(CL_CALLBACK *function)(const char *, const void *, size_t, void *) = nullptr;
    void *user_data = nullptr;
  };

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener);

  std::span<const Ref<Device>> devices() const { return devices_; }
  bool has(const Device &device) const;
  /// The largest memory object that one of the devices takes.
  cl_ulong max_allocation() const;
  std::span<const cl_context_properties> properties() const { return properties_; }

  std::unique_ptr<Allocation> allocate(size_t size, size_t alignment = memory_alignment) const;
  SvmHeap &svm() { return svm_; }
  DestructorCallbacks<cl_context> &destructor_callbacks() { return destructor_callbacks_; }

  /// Tells the application's callback of an error.
  void notify(const char *message) const;

private:
  ~Context() override;

  std::vector<Ref<Device>> devices_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  SvmHeap svm_;
  DestructorCallbacks<cl_context> destructor_callbacks_;
};

} // namespace runnel
