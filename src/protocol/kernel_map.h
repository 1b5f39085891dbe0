#pragma once

#include "protocol/address_space.h"
#include "protocol/finding_kind.h"
#include "protocol/source_frames.h"

#include <array>
#include <bit>

/// What instrumented code and the checker's runtime agree on. Code names sites and objects by their index here.
namespace runnel::check {

using spir::AddressSpace;

/// Says where an uninitialised byte came from. A shadow byte holds one, or 0 if its byte is initialised.
using Origin = uint8_t;
inline constexpr Origin unknown_origin = 255;

/// The bits of cl_mem_fence_flags.
enum Fence : uint8_t { LocalFence = 1, GlobalFence = 2, ImageFence = 4 };

/// A frame, and the index of its caller's place. Place 0 is nowhere.
struct SourcePlace {
  Frame frame;
  uint32_t caller = 0;
  uint32_t helper = 0; ///< In place of a caller, if the frame's function has stayed a call: its index in `calls`.
};

/// The calls that have led to a helper. Each shifts its number, among the calls of its callee, into the low bits.
struct CallPath {
  uint64_t bits = 0;
  unsigned known = 0; ///< How many of them.

  static CallPath of(uint64_t bits) { return {bits, 64}; }
  static unsigned bits_for(size_t calls) { return std::bit_width(calls - 1); }
};

/// What a pointer may come from. Object 0 is none, and the kernel's arguments follow it in order.
struct ObjectInfo {
  enum class Role : uint8_t { None, Argument, Variable, Member, Row, Result };

  Role role = Role::None;
  AddressSpace space = AddressSpace::Global;
  std::string name;
  uint64_t size = 0;         ///< Unless the launch decides it.
  uint64_t element_size = 0; ///< Of the struct or 3-vector that an argument points to.
  uint32_t place = 0;        ///< Of its declaration.
  Origin origin = 0;
  bool is_image = false;
  bool is_written = false;
  bool is_scattered = false; ///< Some write of it goes to an index that was read from memory.
};

/// How a report writes a value.
enum class Notation : uint8_t { Signed, Unsigned, Real, ChannelType };

/// What to report if an operation's values are not among those for which it is defined.
struct Rule {
  static constexpr unsigned most_values = 3;

  Kind kind{};
  std::string message; ///< With a `{}` for each value.
  std::string fix;
  std::array<Notation, most_values> notations{};
  uint32_t number = 0; ///< The same in all forms of a kernel.
};

/// An instruction that is checked.
struct Site {
  enum class Action : uint8_t {
    Read,
    Write,
    Branch,
    Operand, ///< Of an atomic or a reduction.
    Compute, ///< Has a rule.
    Barrier,
    Collective,
    SubGroupBarrier,
    Copy,
    Wait,
    Fence,
  };
  /// A race's shadow has room for the slot of a site, but not for its index.
  static constexpr unsigned slot_bits = 13;

  Action action = Action::Read;
  uint32_t place = 0;
  uint32_t alignment = 1;
  uint32_t vector_alignment = 1; ///< Of the whole vector, where a component is accessed.
  uint16_t slot = 0;
  uint8_t component_of_triple = 0; ///< Its size, for an async copy of 3-vectors, whose fourth is padding.
  bool is_atomic = false;
  bool reads_too = false;     ///< An atomic whose result depends on the old value.
  bool needs_reading = false; ///< Such an atomic, or one whose result is used.
  bool is_guess = false;      ///< A plain read whose value a compare-and-exchange goes on to verify.
  bool is_of_copy = false;    ///< Done for an async copy.
  bool acquires = false;      ///< For atomics and fences, as are the next two.
  bool releases = false;
  bool is_group_wide = false; ///< Its scope is no wider than the group.
  std::string function;       ///< The built-in that is called here.
  /// For a copy of a struct, the bytes that are not padding. Empty if all count.
  std::vector<bool> significant;
  bool has_unknown_layout = false;
  Rule rule;
};

struct KernelMap {
  std::string kernel;
  std::vector<SourcePlace> places{1};
  std::vector<std::vector<uint32_t>> calls{1}; ///< For each helper, the places that call it.
  std::vector<ObjectInfo> objects;
  std::vector<Site> sites;
  std::vector<uint32_t> site_of_slot{0}; ///< Slot 0 stands for all that found no room.
  std::vector<uint32_t> object_of_origin{0};
  bool finds_objects = false; ///< Some pointer is judged by the address that it holds.
  bool writes_unknown_objects = false;
  bool has_group_wide_atomics = false;
  /// A pointer or an address comes from memory that the host can fill, in a language that has shared virtual memory.
  bool takes_host_pointers = false;
  uint32_t declaration = 0; ///< The kernel's own place.

  /// It ends at the first helper whose caller the path does not tell.
  Stack stack_at(uint32_t place, CallPath path = {}) const {
    Stack stack;
    while (place) {
      const SourcePlace &here = places[place];
      stack.push_back(here.frame);
      place = here.caller;
      const std::vector<uint32_t> &callers = calls[here.helper];
      const unsigned width = CallPath::bits_for(callers.size());
      if (callers.empty() || width > path.known) continue;
      const uint64_t number = path.bits & ((uint64_t{1} << width) - 1);
      place = number < callers.size() ? callers[number] : 0;
      path = {path.bits >> width, path.known - width};
    }
    return stack;
  }
  Stack stack_of_slot(unsigned slot, CallPath path = {}) const {
    return slot ? stack_at(sites[site_of_slot[slot]].place, path) : Stack{};
  }
};

/// One object's state in a launch. The kernel gets an array of them, with one for each object of its map.
struct ObjectRecord {
  uint64_t base = 0;     ///< The address of its first byte.
  uint64_t start = 0;    ///< The offset that its argument points to.
  uint64_t readable = 0; ///< Its size, or 0 if the runtime has to judge each read.
  uint64_t writable = 0;
  uint64_t id = 0;
  uint64_t reads_are_watched = 0;
};

/// The checked kernel has two more arguments than the user's: its CheckedLaunch, and its records.
inline constexpr unsigned added_arguments = 2;
/// Starts the names of the functions that it calls. launch/hooks.cpp defines them.
inline constexpr std::string_view hook_prefix = "__runnel_check_";

} // namespace runnel::check
