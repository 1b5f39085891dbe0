#pragma once

#include "simd/analysis/shape_analysis.h"

namespace runnel::simd {

/// The shape of any instruction but a phi.
Shape shape_from_operands(const llvm::Instruction &instruction, const ShapeAnalysis &shapes);

/// The strided 32-bit value that a GEP's index extends, if the address is strided although the extension may wrap:
/// where the GEP is anchored in a small object, a lane whose index wraps is far outside it, and so is off. The
/// address of lane 0 must then be computed from the sign extension of that value. Null for any other index.
const llvm::Value *small_index(const llvm::GetElementPtrInst &address, const llvm::Value *index,
                               const ShapeAnalysis &shapes);

/// Whether it is a kind of operation that may keep a stride that its operands have.
bool keeps_strides(const llvm::Instruction &value);

} // namespace runnel::simd
