#pragma once

#include "ir/pass_runner.h"
#include "simd/options.h"
#include "simd/transform/barriers.h"
#include "simd/transform/private_space.h"

namespace runnel::simd {

/// An item function that is ready to be cut.
struct Form {
  enum Kind : uint8_t {
    Scalar,     ///< As it was written, for one work-item at a time.
    Scalarised, ///< `float4` and its kin are split into components, and each fills a register with work-items.
    Packed,     ///< They stay whole, and a few work-items' vectors fill a register.
  };
  Kind kind;
  llvm::Function *item;
  PrivateSpace space;
  unsigned item_bytes = 4; ///< Of most of its values.
  Barriers barriers;
  double cost = 0; ///< Zero if there was no choice.
  bool another_is_close = false;
  bool steps_together = false;    ///< See step_strided_loops_together().
  bool has_staged_rows = false;   ///< See transform/staged_rows.h.
  bool has_widened_loops = false; ///< See own_loops.h.
};

/// Passes that clean up after the vectoriser's own.
inline constexpr const char *tidy_passes = "early-cse<memssa>,combine,simplifycfg,loop-mssa(licm),adce";

bool must_be_vector(const Options &options);

/// Turns the item function into the form that the cost model likes best, which may be another function. For a sum of
/// `float4`s in registers of 32 bytes:
///
///     Scalar        c = a + b          one work-item's float4 in a register
///     Scalarised    cx = ax + bx ...   the x of 8 work-items
///     Packed        c = a + b          the xyzw of 2 work-items
Form choose_form(llvm::Function &item, const Options &options, ir::PassRunner &passes);

} // namespace runnel::simd
