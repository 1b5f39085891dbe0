#pragma once

#include "runtime/command.h"

/// Hashes that tell whether two launches are likely to take equally long.
namespace runnel {

inline uint64_t hash_sizes(uint64_t hash, const Size3 &sizes) {
  for (const size_t size : sizes) hash = hash * 0x9e3779b97f4a7c15 + size;
  return hash;
}

inline uint64_t hash_scalars(const compiler::KernelInfo &kernel, std::span<const std::byte> arguments) {
  uint64_t hash = 0;
  for (const compiler::ArgumentInfo &argument : kernel.arguments) {
    if (argument.kind != compiler::ArgumentKind::Value) continue;
    const std::string_view bytes(reinterpret_cast<const char *>(arguments.data()) + argument.offset, argument.size);
    hash = hash * 31 + std::hash<std::string_view>{}(bytes);
  }
  return hash;
}

inline uint64_t signature_of(const compiler::KernelInfo &kernel, const Launch &launch) {
  return hash_sizes(hash_sizes(hash_scalars(kernel, launch.arguments), launch.range.global), launch.range.local);
}

} // namespace runnel
