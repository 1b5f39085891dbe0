#pragma once

#include <cstddef>
#include <span>

/// Whole pages of host memory. `flags` are mmap's, beside those for private anonymous memory.
namespace runnel {

/// Returns null on failure.
std::byte *map_pages(size_t size, int flags = 0);

/// At least `size` bytes, perhaps used before, or none if there is no room.
std::span<std::byte> take_pages(size_t size, int flags = 0);
/// Keeps them for reuse. Pipelines make and drop large objects at every step, and having the system zero fresh pages
/// takes as long as a simple kernel does. The system may still take them back.
void give_back_pages(std::span<std::byte> pages);

} // namespace runnel
