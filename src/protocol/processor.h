#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace runnel::cpu {

enum class Architecture : uint8_t { X86, AArch64 };

#ifdef __aarch64__
inline constexpr Architecture own_architecture = Architecture::AArch64;
#else
inline constexpr Architecture own_architecture = Architecture::X86;
#endif

/// Those that kernels' code may use: LLVM's name for each, and its bit of Linux's AT_HWCAP.
inline constexpr struct {
  const char *name;
  unsigned bit;
} aarch64_extensions[] = {{"lse", 8}, {"fullfp16", 10}, {"rdm", 12}, {"rcpc", 15}, {"sha3", 17}, {"dotprod", 20}};

/// What the host sees of its CPU, and what its settings ask of all code for it. Under an emulator such as Valgrind, the
/// compiler's process sees another CPU.
struct Processor {
  Architecture architecture = own_architecture;
  std::vector<uint32_t> signature;          ///< Tells models apart, for the cache.
  std::vector<std::string> absent_features; ///< As LLVM names them.
  unsigned vector_bytes = 16;
  bool slowed_gather = false;
  std::string named;         ///< RUNNEL_CPU, which only the compiler can interpret.
  unsigned forced_width = 0; ///< RUNNEL_VECTOR_WIDTH.
  bool is_watched = false;   ///< Crashes are reported, so code must say where it is.

  bool operator==(const Processor &) const = default;
};

/// The hardware alone, with no settings. Each architecture has a file for it.
Processor detect_processor();

/// Fixed at the first call.
const Processor &this_processor();

constexpr unsigned sub_group_size_for(unsigned vector_bytes, unsigned forced_width) {
  const unsigned native = vector_bytes / 4;
  return forced_width && forced_width < native ? forced_width : native;
}

} // namespace runnel::cpu
