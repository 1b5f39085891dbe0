#pragma once

#include "check/report/finding.h"
#include "runtime/context.h"

/// Misuse of the API, and objects that are never released. Any thread may call these.
namespace runnel::check {

/// The return addresses of the calling thread, which are cheap to take and dear to put into words.
class HostTrace {
public:
  static HostTrace here();
  /// The application's frames.
  Stack describe() const;

private:
  std::array<void *, 14> addresses_{};
  int size_ = 0;
};

void check_failed_call(const char *function, cl_int code, const char *code_name, const char *reason);

/// `object` is a handle or an SVM pointer. A context is its own.
void note_created(const char *function, const void *object, const char *noun, const Context *context, size_t size);
void note_retained(const void *object);
void note_released(const void *object);
void report_leaks();

} // namespace runnel::check
