#pragma once

#include "capture/format/records.h"

namespace runnel::capture {

/// The bytes of each of a snapshot's roots.
using State = std::vector<std::string>;

/// One launch, with all that it needs to run alone.
struct Snapshot {
  uint64_t number = 0;
  Program program;
  std::string prelude; ///< Goes before the program's sources.
  std::string kernel;
  Launch launch;
  std::vector<Memory> memories; ///< Parents come first.
  std::vector<Sampler> samplers;
  std::vector<Id> roots; ///< The memories that own their storage.
  State inputs;
  void fields(auto &f) { f(number, program, prelude, kernel, launch, memories, samplers, roots, inputs); }

  /// Null if it has none with this id.
  const Memory *memory(Id id) const {
    for (const Memory &candidate : memories)
      if (candidate.id == id) return &candidate;
    return nullptr;
  }
};

/// A scalar within an element.
struct Field {
  enum class Kind : uint8_t { Unknown, Signed, Unsigned, Real, Normalised, SignedNormalised, Last = SignedNormalised };
  Kind kind{};
  uint64_t offset = 0, size = 0;
  std::string name; ///< Such as ".position.x".
  void fields(auto &f) { f(kind, offset, size, name); }
};

/// A kernel's parameter, and for a pointer what it points at. Bytes that no field covers are padding.
struct Parameter {
  std::string name, type_name;
  bool is_const = false;
  uint64_t element_size = 0;
  std::vector<Field> element;
  void fields(auto &f) { f(name, type_name, is_const, element_size, element); }
};

} // namespace runnel::capture
