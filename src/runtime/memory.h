#pragma once

#include "runtime/context.h"

namespace runnel {

class Residence;

/// A span of a memory object that the host has mapped.
struct Mapping {
  size_t offset = 0;
  size_t size = 0;
  cl_map_flags flags = 0;
};

/// A buffer or an image. Its bytes have a host copy, which never moves and which maps point into. A device
/// with memory of its own works on a copy of root(), which residence() keeps track of.
class Memory : public Object<_cl_mem> {
public:
  static constexpr HandleTraits traits{"memory object", CL_INVALID_MEM_OBJECT, ObjectKind::Buffer, ObjectKind::Image};

  Context &context() const { return *context_; }
  cl_mem_object_type type() const { return type_; }
  cl_mem_flags flags() const { return flags_; }
  std::span<const cl_mem_properties> properties() const { return properties_; }
  size_t size() const { return size_; }
  bool contains(size_t offset, size_t size) const { return offset <= size_ && size <= size_ - offset; }
  std::byte *data() const { return data_; }
  /// What a kernel argument's slot holds.
  virtual const void *argument_address() const { return data_; }

  /// The object whose bytes this one shares, if any, and where in it this one starts.
  Memory *parent() const { return parent_.get(); }
  size_t offset() const { return parent_ ? data_ - parent_->data_ : 0; }
  const Memory &root() const { return parent_ ? parent_->root() : *this; }

  /// Null if all devices work on the host copy itself.
  Residence *residence() const { return root().residence_.get(); }

  bool is_owed_zeros() const { return root().allocation_ && root().allocation_->is_owed_zeros(); }
  /// For the whole of root().
  void settle_zeros(size_t overwritten = 0) const {
    if (is_owed_zeros()) root().allocation_->settle_zeros(overwritten);
  }

  /// Records a mapping and returns its address.
  void *add_mapping(const Mapping &mapping);
  /// Forgets the newest mapping at this address, if there is one.
  std::optional<Mapping> take_mapping(const void *address);
  cl_uint mapping_count() const;

  DestructorCallbacks<cl_mem> &destructor_callbacks() { return destructor_callbacks_; }

protected:
  /// Lives at host_ptr under CL_MEM_USE_HOST_PTR. Otherwise it allocates: zeros, or under CL_MEM_COPY_HOST_PTR bytes
  /// that the subclass must all write.
  Memory(Context &context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr,
         std::vector<cl_mem_properties> properties);
  /// Shares the parent's bytes.
  Memory(Memory &parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size,
         std::vector<cl_mem_properties> properties = {});
  ~Memory() override;

private:
  friend class WeakMemory;
  void destroy() final;
  void release_shell();

  Ref<Context> context_;
  Ref<Memory> parent_;
  cl_mem_object_type type_;
  cl_mem_flags flags_;
  std::vector<cl_mem_properties> properties_;
  size_t size_;
  std::shared_ptr<Allocation> allocation_;
  std::byte *data_;
  std::unique_ptr<Residence> residence_;
  mutable std::mutex mappings_mutex_;
  std::vector<Mapping> mappings_;
  DestructorCallbacks<cl_mem> destructor_callbacks_;
  std::atomic<uint32_t> shell_references_{1}; ///< One for each WeakMemory, and one for all other references.
};

/// Names a memory object without keeping its bytes alive, as a kernel's argument must.
class WeakMemory {
public:
  WeakMemory() = default;
  explicit WeakMemory(Memory *memory);
  WeakMemory(const WeakMemory &other) : WeakMemory(other.memory_) {}
  WeakMemory &operator=(WeakMemory other) noexcept;
  ~WeakMemory();

  /// Only for comparing.
  const Memory *address() const { return memory_; }
  /// Null if the object has been released.
  Ref<Memory> lock() const { return Ref<Memory>::adopt(memory_ && memory_->try_retain() ? memory_ : nullptr); }

private:
  Memory *memory_ = nullptr;
};

class Buffer final : public Memory {
public:
  static constexpr HandleTraits traits{"buffer", CL_INVALID_MEM_OBJECT, ObjectKind::Buffer};

  Buffer(Context &context, cl_mem_flags flags, size_t size, void *host_ptr, std::vector<cl_mem_properties> properties);
  Buffer(Buffer &parent, cl_mem_flags flags, size_t offset, size_t size);
};

} // namespace runnel
