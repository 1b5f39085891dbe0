#pragma once

#include "simd/widen/tile.h"

/// Records of bytes or shorts, such as pixels, travel as one word for each lane. Shifting a word apart is cheaper than
/// shuffling bytes across a register.
///
///     r = p[3 * id]; g = p[3 * id + 1]; b = p[3 * id + 2];    =>    w = the pixels; r = w; g = w >> 8; b = w >> 16;
namespace runnel::simd {

/// The element of this type that lies so many bytes into each word.
llvm::Value *field_of_words(llvm::IRBuilder<> &builder, llvm::Value *words, llvm::Type *element, unsigned offset);
/// Words that hold the fields, from their lowest bits on.
llvm::Value *words_of_fields(llvm::IRBuilder<> &builder, llvm::ArrayRef<llvm::Value *> fields);

/// Loads a value of a type from so many bytes after the first record.
using LoadAt = llvm::function_ref<llvm::Value *(llvm::Type *, int64_t)>;
/// A word for each of 8 or more adjacent records of 2 to 4 bytes, with nothing read beyond the last.
llvm::Value *load_record_words(llvm::IRBuilder<> &builder, LoadAt load, unsigned record_bytes, unsigned lanes);
/// The same from a vector of bytes that starts with the records.
llvm::Value *spread_records(llvm::IRBuilder<> &builder, llvm::Value *dense, unsigned record_bytes, unsigned lanes);
/// The inverse: a vector of just the records' bytes.
llvm::Value *close_up_records(llvm::IRBuilder<> &builder, llvm::Value *words, unsigned record_bytes);

/// The work-items' vectors as an integer each, or null unless they are vectors of 2 or 4 bytes.
llvm::Value *as_lane_words(llvm::IRBuilder<> &builder, llvm::Value *wide, unsigned lanes);

} // namespace runnel::simd
