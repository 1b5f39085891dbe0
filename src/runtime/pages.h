#pragma once

#include "runtime/device.h"

/// Host memory that goes back to the system soon after it is released. `flags` are mmap's, beside those for private
/// anonymous memory.
namespace runnel {

/// Whether the page in their middle is in memory.
bool seems_resident(std::span<std::byte> bytes);
/// Makes whole pages zeros without touching them. Fails if they are locked.
bool discard(std::span<std::byte> pages);

/// Returns null on failure.
std::byte *map_pages(size_t size, int flags = 0);

/// At least `size` bytes of whole pages, or none if there is no room.
std::span<std::byte> take_pages(size_t size, Contents contents, int flags = 0);
/// Keeps them for reuse, for about half a second. Pipelines make and drop large objects at every step, and having the
/// system supply fresh pages takes as long as a simple kernel does.
void give_back_pages(std::span<std::byte> pages, int flags = 0);

/// A block of the C library's heap, or null.
std::byte *take_block(size_t size, Contents contents);
void give_back_block(std::span<std::byte> block);

} // namespace runnel
