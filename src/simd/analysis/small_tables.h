#pragma once

#include "simd/analysis/address_form.h"
#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// The bytes of an object that a load can reach, where they are few enough to be permuted in registers.
///
///     constant int table[256]; table[16 + (k & 7)]    =>    start 64, size 32, offset 4 * (k & 7)
struct SmallTable {
  const llvm::Value *object;
  uint64_t start, size;
  /// The load's distance from `start`, without the object among the terms.
  AddressForm offset;
  /// In a buffer, past whose end kernels get away with reading, an index that may lie outside is tested.
  bool is_tested;

  /// Rough cycles for one part's look-up.
  double cost(const Target &target) const {
    const Costs::Memory &memory = target.costs.memory;
    return memory.table + memory.table_register * llvm::divideCeil(size, target.vector_bytes) +
           (is_tested ? memory.stride_test : 0);
  }
};

std::optional<SmallTable> small_table_of(const llvm::Instruction &access, const ShapeAnalysis &shapes);

/// The size up to which permuting beats gathering, without making too much code of this function.
unsigned largest_table(const llvm::Function &item, const Options &options);

} // namespace runnel::simd
