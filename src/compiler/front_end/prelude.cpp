#include "compiler/front_end/prelude.h"

namespace runnel::compiler {
namespace {

constexpr char base[] = {
#embed "opencl-c-base.h" suffix(, )
    0};
static_assert(sizeof base > 1);

// Programs written for OpenCL C 1.1 use `static` and printf, since the drivers of their day took them.
// NAN must be a constant expression, which Clang's `as_float(INT_MAX)` is not. This one has the same bits.
constexpr std::string_view additions = R"(
#pragma clang system_header
#if __OPENCL_C_VERSION__ < CL_VERSION_1_2
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : enable
int printf(__constant const char *format, ...) __attribute__((format(printf, 1, 2)));
#pragma OPENCL EXTENSION __cl_clang_variadic_functions : disable
#endif
#ifdef __runnel_opencl_c_3_1
#undef __OPENCL_C_VERSION__
#define __OPENCL_C_VERSION__ 310
#endif
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
)";

constexpr PreludeFile files[] = {{"/<runnel>/opencl-c-base.h", {base, sizeof base - 1}},
                                 {"/<runnel>/additions.h", additions}};

} // namespace

std::span<const PreludeFile> prelude() { return files; }

} // namespace runnel::compiler
