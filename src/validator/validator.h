// Khronos's validator of SPIR-V, as a library that the compiler loads when it needs it. Few builds do, and in the
// portable build it brings a second C++ library, which would slow every start.
#pragma once

#include <cstddef>
#include <cstdint>

/// The first rule that the module breaks, for the caller to free(), or null.
extern "C" [[gnu::visibility("default")]] char *runnel_find_invalidity(const uint32_t *words, size_t count);
