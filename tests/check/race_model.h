#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

/// Small kernels that only access memory and pass barriers, and a model that judges them by the language's rules: it
/// lists every access of every byte, and compares them in pairs.
namespace runnel::test::model {

/// `Full` starts as zeros, and the first half of `Half` does. The others start uninitialised.
enum Array : uint8_t { Full, Half, LocalVariable, LocalArgument, Private, ArrayCount };
enum Fences : uint8_t { LocalFence = 1, GlobalFence = 2 };

/// One access in each trip of a loop, by the work-items whose local id l has `l % every == which && l < below`.
struct Statement {
  enum class Action : uint8_t { Read, Write, WriteConstant, Update, AtomicAdd };
  enum class Id : uint8_t { Global, Local, Group, Shuffled };

  Action action;
  Array array;
  unsigned width; ///< In bytes: 1, 2, 4, 8, or 16 for a vector.
  Id id;
  /// The element is `(((id ^ flip) * scale + trip * step + shift) % elements`.
  unsigned flip, scale, step, shift;
  unsigned trips, every, which, below;
};

struct Phase {
  std::vector<Statement> statements;
  unsigned fences; ///< Of the barrier after them, or 0 for none.
};

struct Kernel {
  unsigned group_size, groups;
  unsigned rounds; ///< Of all the phases.
  std::vector<Phase> phases;
  std::vector<uint32_t> shuffled; ///< The global ids in another order, which the kernel reads from a buffer.

  unsigned items() const { return group_size * groups; }
  unsigned bytes(Array array) const;
  /// It takes `Full`, `Half`, `LocalArgument`, `shuffled`, and a buffer for the sum of what each work-item reads.
  std::string source(const std::string &name) const;
};

struct Judgement {
  bool has_race = false;
  bool reads_uninitialised = false;
  /// Whether a report is due depends on the order of the work-items, or on what becomes of a value.
  bool is_unclear = false;
  /// If the kernel is sound.
  std::vector<uint8_t> full;
  std::vector<uint32_t> sums;

  bool is_sound() const { return !has_race && !reads_uninitialised && !is_unclear; }
};

Judgement judge(const Kernel &kernel);

} // namespace runnel::test::model
