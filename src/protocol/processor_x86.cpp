#ifdef __x86_64__
#include "protocol/processor.h"

#include <cpuid.h>
#include <immintrin.h>

#include <algorithm>

namespace runnel::cpu {
namespace {

std::vector<uint32_t> signature() {
  constexpr unsigned model = 1, features = 7, extended_features = 0x80000001;
  std::vector<uint32_t> words;
  for (const auto &[leaf, part] : {std::pair{model, 0U}, {features, 0U}, {features, 1U}, {extended_features, 0U}}) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, part, &a, &b, &c, &d);
    words.insert(words.end(), {a, leaf == model ? 0 : b, c, d}); // That one names the core.
  }
  return words;
}

/// The least of several timings, as an interruption only ever adds.
template <class Work> uint64_t ticks_for(Work work) {
  uint64_t least = UINT64_MAX;
  for (int round = 0; round < 6; ++round) {
    _mm_lfence();
    const uint64_t start = __rdtsc();
    for (int repeat = 0; repeat < 64; ++repeat) work();
    _mm_lfence();
    least = std::min<uint64_t>(least, __rdtsc() - start);
  }
  return least;
}

/// Times this processor's gathers, in a few microseconds. Intel's remedy for the Downfall flaw makes them several times
/// slower, and neither CPUID nor, in a virtual machine, the kernel tells whether it is on. Needs AVX2.
/// Four lanes, since wider instructions start slowly after a pause. Such a gather takes 3 to 6 cycles, or 25 and more.
bool gathers_are_slowed() {
  const uint64_t gathers = ticks_for([] {
    static constexpr int table[1] = {};
    asm volatile("vpxor %%xmm0, %%xmm0, %%xmm0; vpxor %%xmm1, %%xmm1, %%xmm1; vpcmpeqd %%xmm2, %%xmm2, %%xmm2;"
                 "vpgatherdd %%xmm2, (%0, %%xmm1, 4), %%xmm0"
                 :
                 : "r"(table), "m"(table)
                 : "xmm0", "xmm1", "xmm2");
  });
  uint64_t chain = 1;
  const uint64_t fifteen_cycles = ticks_for([&] {
    asm volatile(".rept 5; imul %0, %0; .endr" : "+r"(chain) : : "cc");
  });
  return gathers > fifteen_cycles;
}

} // namespace

Processor detect_processor() {
  Processor found{.signature = signature()};
  __builtin_cpu_init();
  // The roots of the features that emulators and hypervisors hide. What builds on an absent one is absent too.
#define FEATURE(name) std::pair<const char *, bool>(name, __builtin_cpu_supports(name))
  for (const auto &[name, is_present] :
       {FEATURE("sse4.2"), FEATURE("sse4a"), FEATURE("avx"), FEATURE("avx2"), FEATURE("fma"), FEATURE("fma4"),
        FEATURE("bmi"), FEATURE("bmi2"), FEATURE("gfni"), FEATURE("vpclmulqdq"), FEATURE("avxvnni"), FEATURE("avx512f"),
        FEATURE("avx512vl"), FEATURE("avx512bw"), FEATURE("avx512dq")})
    if (!is_present) found.absent_features.emplace_back(name);
#undef FEATURE
  if (__builtin_cpu_supports("avx")) found.vector_bytes = 32;
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
    found.vector_bytes = 64;
  found.slowed_gather = __builtin_cpu_supports("avx2") && gathers_are_slowed();
  return found;
}

} // namespace runnel::cpu
#endif
