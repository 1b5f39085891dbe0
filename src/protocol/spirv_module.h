#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

/// A SPIR-V module as a list of instructions, which is all that the driver needs to know of one.
namespace runnel::spirv {

using Id = uint32_t;

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0, id = 0; ///< 0 where it has none.
  std::span<const uint32_t> operands;
  std::span<const uint32_t> words; ///< All of it.

  size_t size() const { return operands.size(); }
  /// Throws if there are not that many.
  uint32_t operator[](size_t index) const;
  std::span<const uint32_t> from(size_t index) const { return operands.subspan(std::min(index, size())); }
  /// The string that starts at `index`, which is left at the operand after it.
  std::string text(size_t &index) const;
  std::string text(size_t &&index) const { return text(index); }
};

class Module {
public:
  static constexpr size_t header_words = 5;
  /// SPIR-V 1.0 up to this one are read.
  static constexpr unsigned newest_minor_version = 6;

  /// In either byte order. Throws CL_INVALID_VALUE, as do an Instruction's functions.
  explicit Module(std::string_view bytes);
  Module(const Module &) = delete;

  std::span<const uint32_t> header() const { return std::span(words_).first(header_words); }
  const std::vector<Instruction> &instructions() const { return instructions_; }
  /// The size in bytes of each specialisation constant, by its SpecId.
  std::map<uint32_t, size_t> specialisation_sizes() const;

private:
  std::vector<uint32_t> words_;
  std::vector<Instruction> instructions_;
};

/// By its magic number.
inline bool is_module(std::string_view bytes) {
  return bytes.starts_with("\x03\x02\x23\x07") || bytes.starts_with("\x07\x23\x02\x03");
}

/// What modules may declare, on every device.
std::span<const spv::Capability> capabilities();
std::span<const char *const> extensions();
std::span<const char *const> instruction_sets();

} // namespace runnel::spirv
