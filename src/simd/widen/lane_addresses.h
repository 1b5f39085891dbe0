#pragma once

#include "simd/widen/tile.h"

namespace runnel::simd {

/// The addresses of one part's lanes: where possible a common base and 32-bit indices, which halve the work.
class LaneAddresses {
public:
  LaneAddresses(Tile &tile, const llvm::Instruction &access, unsigned part);

  /// A vector of pointers, each moved by `bytes`.
  llvm::Value *pointers(int64_t bytes = 0) const;
  /// A pointer for each lane, moved by `bytes`. Those of lanes that are off are harmless.
  Values safe_pointers(int64_t bytes) const;
  /// The addresses of a word around each element of 1 to 3 bytes, and how many bits into it the element lies. It is
  /// readable, as it keeps to the aligned words that the element touches.
  std::pair<LaneAddresses, llvm::Value *> enclosing_words(int64_t bytes, unsigned size) const;

  /// Lane 0's address, whether or not it is on.
  llvm::Value *first() const;
  llvm::Value *of_lane(llvm::Value *lane) const;
  bool share_base() const { return base_ != nullptr; }
  /// The low 32 bits of each address. They must share a base.
  llvm::Value *low_halves() const;
  /// One flag: whether the lanes that are on lie `stride` bytes apart, counting from first(). Null if that is certain.
  llvm::Value *has_stride(int64_t stride) const;

  /// The lanes that lie `stride` bytes apart, counting from one of them.
  struct Run {
    llvm::Value *start; ///< Where lane 0 would be if it were among them.
    llvm::Value *lanes; ///< A flag for each, whether or not it is on.
  };
  Run run_through(unsigned lane, int64_t stride) const;

  /// In units of 1 to 8 bytes, and wrapping.
  struct Distances {
    llvm::Value *each, *last;
    llvm::Value *rises; ///< One flag: whether the last one is not negative, and has not wrapped.
    int64_t unit;
  };
  Distances distances_from_first() const;

private:
  void split_into_base_and_indices();
  llvm::Value *address_of(llvm::Value *index) const;

  Tile &tile_;
  const llvm::Instruction &access_;
  const llvm::Value *pointer_;
  unsigned part_;
  // Without a base, the indices are 64-bit addresses.
  llvm::Value *base_ = nullptr, *indices_ = nullptr;
  int64_t scale_ = 1;
};

} // namespace runnel::simd
