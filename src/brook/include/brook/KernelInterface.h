// Kernel objects, and how the code that brcc writes describes a kernel to the library.
#ifndef BROOK_KERNEL_INTERFACE_H
#define BROOK_KERNEL_INTERFACE_H

#include "Stream.h"

namespace brook {

class BROOK_API KernelInterface {
public:
  /// These confine this thread's next call of the kernel to a rectangle.
  void domainOffset(const uint4 &offset);
  void domainSize(const uint4 &size);
};

namespace detail {

// Users' object files hold what follows. A change of layout or meaning needs a new function in place of run_v1.

enum Role { Constant, Input, Output, Gather, Scatter, Reduce, Shared };

struct Parameter {
  Role role;
  /// As the .br has it, and as the OpenCL C does.
  const char *name, *device_name;
  /// The OpenCL C defines brook_value_TAG, brook_memory_TAG, brook_load_TAG(m) and brook_store_TAG(m, v).
  const char *tag;
  ElementType type;
  /// Of a constant array or a shared one, fastest first; else 0.
  unsigned rank, extents[4];
};

/// The OpenCL C defines brook_f_NAME, which computes one instance. It takes a Constant or an Input by value, a pointer
/// to an Output, a Reduce or a Shared, and for a Gather or a Scatter a global pointer, an int4 of extents and an int4
/// of pitches. If it uses positions, the int4 of the instance follows, and one for each Input.
struct Kernel {
  const char *name, *device_name;
  /// Pieces of OpenCL C, and a null pointer.
  const char *const *source;
  const Parameter *parameters;
  unsigned parameter_count;
  bool uses_positions;
  /// Of a reduction: its two operands may change places.
  bool is_commutative;
  /// Or 0.
  unsigned group_size;
  /// The library's own. It starts as 0.
  mutable unsigned serial;
};

/// A stream, or the address of a value or an array on the host.
struct Argument {
  Argument(const stream &from) : handle(&from), host(0) {}
  Argument(const void *from) : handle(0), host(from) {}
  const stream *handle;
  const void *host;
};

/// `arguments` has an entry for each parameter but the Shared ones, which come last.
BROOK_API void run_v1(const Kernel &kernel, const KernelInterface &object, const Argument *arguments);

} // namespace detail
} // namespace brook

#endif
