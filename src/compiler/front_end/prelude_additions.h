// OpenCL C that comes before every program, and that clangd reads too.
#pragma clang system_header

// Programs written for OpenCL C 1.1 use `static` and printf, since the drivers of their day took them.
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

// NAN must be a constant expression, which Clang's `as_float(INT_MAX)` is not. This one has the same bits.
#undef NAN
#define NAN __builtin_nanf("0x3fffff")
