#pragma once

#include <cstddef>
#include <cstdint>

/// All that the loader knows of the instruction set. Each has a file.
namespace runnel::cpu {

/// How code reaches a symbol that may be far away.
struct Bridge {
  uint64_t target;    ///< An entry of the global offset table.
  std::byte jump[24]; ///< Code that goes on to the target.

  explicit Bridge(uint64_t address);
};

/// Whether a relocation of this type needs a bridge, for a symbol of this object or of another.
bool needs_bridge(uint32_t type, bool is_own_symbol);

/// Throws Error for a type that it does not know, or a value that does not fit.
void relocate(uint32_t type, std::byte *place, uint64_t symbol, int64_t addend, const Bridge *bridge);

} // namespace runnel::cpu
