#include "devices/cpu/loader/host_symbols.h"

#include "devices/cpu/debug/item_scheduler.h"
#include "devices/cpu/fibres.h"
#include "devices/cpu/printf_output.h"

#include <cmath>
#include <cstring>

// clang-format off
// The compiler's support routines. Only their addresses are taken, so their types do not matter.
#ifdef __aarch64__
#define HALF_ROUTINES(X)
#else
#define HALF_ROUTINES(X) X(__extendhfsf2) X(__extendhfdf2) X(__truncsfhf2) X(__truncdfhf2)
#endif
#define SUPPORT_ROUTINES(X) \
  HALF_ROUTINES(X) X(__powisf2) X(__powidf2) X(__divti3) \
  X(__udivti3) X(__modti3) X(__umodti3) X(__multi3) X(__ashlti3) X(__ashrti3) X(__lshrti3) X(__floattisf) \
  X(__floattidf) X(__floatuntisf) X(__floatuntidf) X(__fixsfti) X(__fixdfti) X(__fixunssfti) X(__fixunsdfti)

// What LLVM's intrinsics become on a CPU without the instruction, and what Clang's __builtin_sin and the like become.
#define UNARY_MATH(X) \
  X(floor) X(ceil) X(trunc) X(rint) X(nearbyint) X(round) X(roundeven) X(sqrt) X(cbrt) X(sin) X(cos) X(tan) X(asin) \
  X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(exp) X(exp2) X(exp10) X(log) X(log2) X(log10)
#define OTHER_MATH(X) \
  X(fma, double, (double, double, double)) X(fmod, double, (double, double)) X(fmin, double, (double, double)) \
  X(fmax, double, (double, double)) X(pow, double, (double, double)) X(atan2, double, (double, double)) \
  X(ldexp, double, (double, int)) X(frexp, double, (double, int *)) X(modf, double, (double, double *)) \
  X(sincos, void, (double, double *, double *)) X(lround, long, (double)) X(lrint, long, (double))
// clang-format on

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
#define DECLARE(name) extern "C" void name();
SUPPORT_ROUTINES(DECLARE)

namespace runnel::cpu {

void *host_symbol(std::string_view name) {
#define FUNCTION(function)                                                                                             \
  if (name == #function) return reinterpret_cast<void *>(&::function);
#define MATH(function, Result, Parameters)                                                                             \
  if (name == #function) return reinterpret_cast<void *>(static_cast<Result(*) Parameters>(&::function));              \
  FUNCTION(function##f)
#define UNARY(function) MATH(function, double, (double))
  if (name == "__runnel_printf") return reinterpret_cast<void *>(&print_from_kernel);
  if (name == "__runnel_yield") return reinterpret_cast<void *>(&yield_fibre);
  if (name == "__runnel_await_group") return reinterpret_cast<void *>(&await_other_fibres);
  FUNCTION(memcpy)
  FUNCTION(memmove)
  FUNCTION(memset)
  FUNCTION(memcmp)
  if (name == "bcmp") return host_symbol("memcmp");
  SUPPORT_ROUTINES(FUNCTION)
  UNARY_MATH(UNARY)
  OTHER_MATH(MATH)
  return ItemScheduler::host_symbol(name);
}
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

} // namespace runnel::cpu
