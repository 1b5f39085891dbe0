#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

/// What the code of a screen (instrument/screen) and its runtime (devices/check/screen) agree on.
namespace runnel::check {

/// The arrays that shadow an argument, each with a cell for each granule. They follow the user's arguments, and all
/// three are passed for each of those.
enum class Plane : uint8_t {
  Ledger, ///< Who in the launch has used the granule.
  Stamps, ///< Who in the group has used it since the last barrier. In local memory, 0 until it is written.
  Unset,  ///< A byte, which is 1 until the granule is written.
};
inline constexpr unsigned plane_count = 3;

/// A word of a ledger or of stamps: an owner, and below it a state that only ever gains bits.
namespace cell {
/// Accesses of one of the first three kinds do not race with each other.
enum State : uint8_t { Read = 1, Atomic = 2, SameValue = 4, Exclusive = 7, Shared = 8 };
inline constexpr unsigned bytes = 4, state_bits = 4, state_mask = 15, owner_bits = 28;
/// So many fit in half a word.
inline constexpr unsigned few_owners = 1 << (16 - state_bits);
/// The owner in a stamp is a phase, and below it a work-item of the group. The last one stands for async copies.
inline constexpr unsigned item_bits = 13, copier = (1 << item_bits) - 1;
} // namespace cell

enum class Ledger : uint8_t {
  None,
  Once,   ///< A byte, which is 1 once the granule is written. A second write unbalances the tally.
  Owners, ///< A word, or half of one (ManyOwners).
};

struct ScreenedArgument {
  uint32_t granule = 0; ///< In bytes. An image's is its texel.
  bool is_image = false;
  bool is_read = false;
  bool is_written = false;
  Ledger ledger = Ledger::None;
  bool is_copied = false;  ///< By an async copy, from it or to it.
  bool has_stamps = false; ///< Where it is local, or its ledger has owners.

  Ledger ledger_for(bool rewrites) const {
    return ledger == Ledger::Once && rewrites && !is_image ? Ledger::Owners : ledger;
  }
};

/// What a screen is made for, besides its kernel.
struct ScreenOptions {
  /// Empty, or for each argument the first that is the same buffer, whose planes it then shares.
  std::vector<uint32_t> homes;
  /// The rules, by Rule::number, that have been reported already. The screen only counts how often each is broken.
  std::vector<uint32_t> counted_rules;

  uint32_t home_of(uint32_t argument) const { return homes.empty() ? argument : homes[argument]; }
  auto operator<=>(const ScreenOptions &) const = default;
};

/// Each thread has so many: that of the ledgers, and then one for each counted rule.
inline constexpr unsigned tally_count = 32;

struct ScreenPlan {
  std::string obstacle; ///< Why the kernel has no screen, or empty.
  std::vector<ScreenedArgument> arguments;
  /// What the kernel does depends on the order of its work-items, so they must run in that of the exact check.
  bool is_serial = false;
  bool owners_are_groups = false;
  bool has_async_copies = false;
};

/// Parts of the code that a launch may do without.
enum Switch : uint8_t {
  HasPeers,   ///< A group has several work-items, or async copies.
  Rewrites,   ///< Owners take the place of Ledger::Once.
  ManyOwners, ///< More than cell::few_owners, so that even the ledger of an object of bytes takes words.
  FirstUnset, ///< And one more for each further argument: some of it has not been written.
};

/// The screen gets this in place of a CheckedLaunch.
struct ScreenRecord {
  /// Added to an address, each keeps the optimiser from assuming that no other lane has stored there.
  uint64_t zeros[3] = {};
  uint64_t item_bits = 0; ///< Of an owner, below its group's number.
};

} // namespace runnel::check
