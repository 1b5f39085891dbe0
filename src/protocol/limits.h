#pragma once

#include <cstdint>

/// Past these a build is refused. docs/building-kernels.md states them.
namespace runnel::compiler::limits {

inline constexpr uint64_t mebibyte = uint64_t{1} << 20;

/// Of the program's source, and of each file that it includes.
inline constexpr uint64_t source_bytes = 64 * mebibyte;
inline constexpr uint64_t spirv_bytes = 256 * mebibyte;
/// Read by the preprocessor, those of macro expansions included.
inline constexpr uint64_t tokens = 20'000'000;
inline constexpr unsigned bracket_depth = 1024;
/// Operators and keywords that enclose a point of the program or precede it in its statement.
inline constexpr unsigned chain_length = 10'000;

/// Of one work-item.
inline constexpr uint64_t private_bytes = 64 * mebibyte;
/// Not a refusal: a larger private array is not zeroed, as a work-item tends to use little of it.
inline constexpr uint64_t zeroed_private_bytes = 16 << 10;
inline constexpr uint64_t argument_bytes = mebibyte;
/// All the global and constant variables of a program.
inline constexpr uint64_t program_data_bytes = 1024 * mebibyte;
/// Of one function, with all that must be inlined into it.
inline constexpr uint64_t instructions = 2'000'000;
/// The same for the checker, of the program's own code before any optimisation.
inline constexpr uint64_t checked_instructions = 400'000;

/// Of the compiler's process, for one build or one kernel's code.
inline constexpr uint64_t compile_seconds = 1200;
/// Not a refusal: past this, a kernel gets simpler code.
inline constexpr uint64_t step_seconds = 120;
/// Of one request.
inline constexpr uint64_t compile_bytes = 16384 * mebibyte;
/// For which it may be stopped from outside, while its host waits. It then counts as killed.
inline constexpr int64_t stopped_seconds = 30;

} // namespace runnel::compiler::limits
