#ifdef __x86_64__
#include "devices/cpu/loader/relocations.h"
#include "support/error.h"

#include <elf.h>

#include <cstring>
#include <utility>

namespace runnel::cpu {
namespace {

bool uses_table(uint32_t type) {
  return type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX;
}

template <class T> void put(std::byte *place, T value) { std::memcpy(place, &value, sizeof value); }

} // namespace

Bridge::Bridge(uint64_t address) : target(address), jump{} {
  constexpr uint8_t jump_through_target[] = {0xff, 0x25, 0xf2, 0xff, 0xff, 0xff}; // jmp *-14(%rip)
  std::memcpy(jump, jump_through_target, sizeof jump_through_target);
}

bool needs_bridge(uint32_t type, bool is_own_symbol) {
  return uses_table(type) || (type == R_X86_64_PLT32 && !is_own_symbol);
}

void relocate(uint32_t type, std::byte *place, uint64_t symbol, int64_t addend, const Bridge *bridge) {
  if (bridge)
    symbol =
        uses_table(type) ? reinterpret_cast<uintptr_t>(&bridge->target) : reinterpret_cast<uintptr_t>(bridge->jump);
  const uint64_t value = symbol + addend;
  const auto distance = static_cast<int64_t>(value - reinterpret_cast<uintptr_t>(place));
  if (type == R_X86_64_64) return put(place, value);
  if (type == R_X86_64_PC64) return put(place, distance);
  if (type != R_X86_64_PC32 && type != R_X86_64_PLT32 && !uses_table(type))
    internal_error(fmt::format("a kernel's code has a relocation of type {}", type));
  if (!std::in_range<int32_t>(distance)) internal_error("a kernel's code cannot reach a symbol");
  put(place, static_cast<int32_t>(distance));
}

} // namespace runnel::cpu
#endif
