#ifdef __aarch64__
#include "devices/cpu/loader/relocations.h"
#include "support/error.h"

#include <elf.h>

#include <cstring>

namespace runnel::cpu {
namespace {

constexpr uint32_t plt32 = 314; // Later than glibc's list.

bool uses_table(uint32_t type) { return type == R_AARCH64_ADR_GOT_PAGE || type == R_AARCH64_LD64_GOT_LO12_NC; }
bool is_branch(uint32_t type) { return type == R_AARCH64_CALL26 || type == R_AARCH64_JUMP26 || type == plt32; }

template <class T> void put(std::byte *place, T value) { std::memcpy(place, &value, sizeof value); }

/// Sets `count` bits of an instruction, from bit `first` on.
void put_field(std::byte *place, unsigned first, unsigned count, uint64_t value) {
  uint32_t instruction = 0;
  std::memcpy(&instruction, place, sizeof instruction);
  const uint32_t field = ((1U << count) - 1) << first;
  put(place, (instruction & ~field) | (static_cast<uint32_t>(value << first) & field));
}

int64_t within_bits(unsigned bits, int64_t distance) {
  if (const int64_t high = distance >> (bits - 1); high != 0 && high != -1)
    internal_error("a kernel's code cannot reach a symbol");
  return distance;
}

} // namespace

Bridge::Bridge(uint64_t address) : target(address), jump{} {
  constexpr uint32_t jump_through_target[] = {0x58ffffd0, 0xd61f0200}; // ldr x16, .-8; br x16
  std::memcpy(jump, jump_through_target, sizeof jump_through_target);
}

bool needs_bridge(uint32_t type, bool is_own_symbol) { return uses_table(type) || (is_branch(type) && !is_own_symbol); }

void relocate(uint32_t type, std::byte *place, uint64_t symbol, int64_t addend, const Bridge *bridge) {
  if (bridge)
    symbol =
        uses_table(type) ? reinterpret_cast<uintptr_t>(&bridge->target) : reinterpret_cast<uintptr_t>(bridge->jump);
  const uint64_t value = symbol + addend, here = reinterpret_cast<uintptr_t>(place);
  const auto distance = static_cast<int64_t>(value - here);
  const auto put_offset_in_page = [&](unsigned scale) { put_field(place, 10, 12, (value & 0xfff) >> scale); };
  switch (type) {
  case R_AARCH64_ABS64: return put(place, value);
  case R_AARCH64_PREL64: return put(place, distance);
  case R_AARCH64_PREL32:
  case plt32: return put(place, static_cast<int32_t>(within_bits(32, distance)));
  case R_AARCH64_CALL26:
  case R_AARCH64_JUMP26: return put_field(place, 0, 26, within_bits(26, distance / 4));
  case R_AARCH64_ADR_PREL_PG_HI21:
  case R_AARCH64_ADR_GOT_PAGE: {
    const int64_t pages = within_bits(21, static_cast<int64_t>((value >> 12) - (here >> 12)));
    put_field(place, 29, 2, pages);
    return put_field(place, 5, 19, pages >> 2);
  }
  case R_AARCH64_ADD_ABS_LO12_NC:
  case R_AARCH64_LDST8_ABS_LO12_NC: return put_offset_in_page(0);
  case R_AARCH64_LDST16_ABS_LO12_NC: return put_offset_in_page(1);
  case R_AARCH64_LDST32_ABS_LO12_NC: return put_offset_in_page(2);
  case R_AARCH64_LDST64_ABS_LO12_NC:
  case R_AARCH64_LD64_GOT_LO12_NC: return put_offset_in_page(3);
  case R_AARCH64_LDST128_ABS_LO12_NC: return put_offset_in_page(4);
  default: internal_error(fmt::format("a kernel's code has a relocation of type {}", type));
  }
}

} // namespace runnel::cpu
#endif
