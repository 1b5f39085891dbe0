#pragma once

namespace llvm {
class DataLayout;
class Function;
class GetElementPtrInst;
class Value;
} // namespace llvm

/// Where no object exceeds 2^29 bytes, an address that is accessed lies that near to its object's own pointer. Its
/// distance from that pointer is then known from the low 32 bits, however the kernel computed it. Nothing of the kind
/// holds for the steps on the way, as in `(p - first)[key]`, nor for a pointer that is only compared.
namespace runnel::simd {

/// A constant of no more bytes leaves an address near its object.
inline constexpr long long near_bytes = 1 << 24;

/// Whether it is a kernel's argument, a variable or an image's texels, or lies a few constant bytes from one.
bool is_object_pointer(const llvm::Value *pointer, const llvm::DataLayout &data);
bool is_image_texels(const llvm::Value *pointer);

/// Whether it takes one variable step from an object's pointer, and serves only to access memory near there.
bool is_anchored(const llvm::GetElementPtrInst &address);

/// The 32-bit source of an index that is extended, if its sign extension would give any address that is accessed.
const llvm::Value *narrow_index(const llvm::GetElementPtrInst &address, const llvm::Value *index);

/// On an item function: a 64-bit index keeps all its bits, so that a wild one faults where it would have wrapped.
inline constexpr const char *whole_indices_attribute = "simd-whole-indices";
bool must_stay_whole(const llvm::Function &item, const llvm::Value &index);

} // namespace runnel::simd
