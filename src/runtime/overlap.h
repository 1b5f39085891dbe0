#pragma once

#include "runtime/command.h"

#include <algorithm>

namespace runnel {

/// Whether no other argument reaches these bytes.
inline bool is_distinct(const Launch::BoundBlock &own, const Launch &launch) {
  const auto meets = [&](const Launch::BoundBlock &other) {
    return other.argument != own.argument &&
           (other.begin - own.begin < own.size || own.begin - other.begin < other.size);
  };
  return std::ranges::none_of(launch.blocks, meets) &&
         std::ranges::none_of(launch.memories, [&](const Launch::BoundMemory &other) {
           return meets({other.argument, reinterpret_cast<uintptr_t>(other.address), other.memory->size()});
         });
}

/// Whether an object's bytes can be reached through nothing else that the launch has.
inline bool is_distinct(const Launch::BoundMemory &bound, const Launch &launch) {
  return !(bound.is_in_svm && launch.uses_svm) &&
         is_distinct({bound.argument, reinterpret_cast<uintptr_t>(bound.address), bound.memory->size()}, launch);
}

} // namespace runnel
