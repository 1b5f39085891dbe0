#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// LLVM holds four lanes' mask in halfwords, so it narrows each comparison and widens again for each select. This keeps
/// masks in words, as NEON makes and takes them, through their logic, their selects and from block to block.
///
///     %m = and <4 x i1> %a, %b            %w = and <4 x i32> (sext %a), (sext %b)
///     select %m, %x, %y             =>    (%w & %x) | (~%w & %y), which is one `bsl`
///     (bitcast %m to i4) != 0             umaxv(%w) != 0
void keep_masks_in_words(llvm::Function &function);

} // namespace runnel::cpu
