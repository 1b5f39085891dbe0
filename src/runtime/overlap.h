#pragma once

#include "runtime/command.h"

#include <algorithm>

namespace runnel {

/// Whether an argument's bytes can be reached through nothing else that the launch has.
inline bool is_distinct(const Launch::BoundMemory &bound, const Launch &launch) {
  return !launch.uses_svm && std::ranges::none_of(launch.memories, [&](const Launch::BoundMemory &other) {
    return &other != &bound && other.address < bound.address + bound.memory->size() &&
           bound.address < other.address + other.memory->size();
  });
}

} // namespace runnel
