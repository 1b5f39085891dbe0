#pragma once

#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace runnel {

/// Distinctive values, so that a stray pointer rarely passes for a handle.
enum class ObjectKind : uint32_t {
  Destroyed = 0,
  Platform = 0x524e4c01,
  Device,
  Context,
  Queue,
  Event,
  Buffer,
  Image,
  Sampler,
  Program,
  Kernel,
  CommandBuffer,
  MutableCommand,
};

/// What an OpenCL handle points at. The ICD loader calls through the first member.
struct Handle {
  /// Set by the API before it makes the first object.
  static inline const void *dispatch_table = nullptr;

  const void *dispatch = dispatch_table;
  volatile ObjectKind kind = ObjectKind::Destroyed; ///< Volatile, or the destructor's store would be dropped.
};

} // namespace runnel

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the Khronos headers'.
struct _cl_platform_id : runnel::Handle {};
struct _cl_device_id : runnel::Handle {};
struct _cl_context : runnel::Handle {};
struct _cl_command_queue : runnel::Handle {};
struct _cl_event : runnel::Handle {};
struct _cl_mem : runnel::Handle {};
struct _cl_sampler : runnel::Handle {};
struct _cl_program : runnel::Handle {};
struct _cl_kernel : runnel::Handle {};
struct _cl_command_buffer_khr : runnel::Handle {};
struct _cl_mutable_command_khr : runnel::Handle {};
// NOLINTEND(bugprone-reserved-identifier)

namespace runnel {

/// Counts the application's references apart from the driver's own, so that one release too many cannot free an
/// object that a command still uses. A new object has one reference of the driver's.
class Counted {
public:
  Counted(const Counted &) = delete;
  Counted &operator=(const Counted &) = delete;

  void retain() { counts_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (counts_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }
  /// Fails if the last reference is already gone.
  bool try_retain();

  void retain_for_user() { counts_.fetch_add(user_unit, std::memory_order_relaxed); }
  /// Fails if the application holds no reference.
  bool release_for_user();
  /// Turns one of the driver's references into one of the application's.
  void give_to_user() { counts_.fetch_add(user_unit - 1, std::memory_order_relaxed); }
  cl_uint user_references() const { return counts_.load(std::memory_order_relaxed) / user_unit; }

protected:
  Counted() = default;
  virtual ~Counted() = default;
  virtual void destroy() { delete this; }

private:
  static constexpr uint64_t user_unit = uint64_t{1} << 32;
  std::atomic<uint64_t> counts_{1};
};

/// How api::lookup recognises a class, which declares one as `static constexpr HandleTraits traits`.
struct HandleTraits {
  const char *noun;
  cl_int invalid_code;
  ObjectKind kind;
  ObjectKind other_kind = kind;
};

/// The base of everything that has a handle. A pointer to it converts to that handle.
template <class HandleStruct> class Object : public Counted, public HandleStruct {
public:
  HandleStruct *handle() { return this; }

protected:
  explicit Object(ObjectKind object_kind) { this->kind = object_kind; }
  ~Object() override { this->kind = ObjectKind::Destroyed; }
};

/// One of the driver's references.
template <class T> class Ref {
public:
  Ref() = default;
  Ref(T &object) : object_(&object) { object.retain(); }
  Ref(const Ref &other) : object_(other.object_) {
    if (object_) object_->retain();
  }
  Ref(Ref &&other) noexcept : object_(other.detach()) {}
  template <class Derived> Ref(Ref<Derived> &&other) noexcept : object_(other.detach()) {}
  Ref &operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  /// Takes over a reference that the caller holds.
  static Ref adopt(T *object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  T *detach() { return std::exchange(object_, nullptr); }

  T *get() const { return object_; }
  T &operator*() const { return *object_; }
  T *operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

private:
  T *object_ = nullptr;
};

template <class T, class... Args> Ref<T> make_ref(Args &&...args) {
  return Ref<T>::adopt(new T(std::forward<Args>(args)...));
}

/// The handle that a clCreate* function returns.
template <class T> auto *to_user(Ref<T> object) {
  object->give_to_user();
  return object.detach()->handle();
}

} // namespace runnel
