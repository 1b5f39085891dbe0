#include "api/guard.h"

#include "runtime/failure.h"

namespace runnel::api {

constinit thread_local const Context *error_context = nullptr;

cl_int report_exception(const char *function) noexcept {
  return report_failure(function, std::current_exception(), std::exchange(error_context, nullptr));
}

} // namespace runnel::api
