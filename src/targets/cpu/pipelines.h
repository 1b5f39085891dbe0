#pragma once

/// The LLVM passes that run around the vectoriser.
namespace runnel::cpu::pipelines {

#define RUNNEL_UNROLL_FULLY "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-profile-peeling;no-upperbound>"

/// All that -cl-opt-disable leaves: barriers and waiting loops need variables in registers, and sub-groups constants.
inline constexpr const char *unoptimised = "promote,sccp";

/// On each function once, however often it is inlined.
inline constexpr const char *before_inlining = "lower-expect,promote,early-cse,common-stores,simplifycfg";

/// Nothing here threads jumps, unswitches loops or hoists into paths that only some work-items take, all of which
/// keep lanes apart for longer. Counters stay 32 bits wide.
inline constexpr const char *before_vectorising =
    "low-halves,early-cse<memssa>,combine,simplifycfg,sccp,correlated-propagation,retry-loops,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,finite-counters,loop-rotate,licm),"
    "extended-counters,simplifycfg,combine,atomic-idioms,counted-exits,loop(narrow-indvars,loop-deletion)";

#define RUNNEL_AFTER_UNROLLING                                                                                         \
  "simplifycfg,promote,early-cse<memssa>,split-words,combine,"                                                         \
  "dse,trim-fills,adce,simplifycfg,counted-exits,loop-mssa(licm)"

inline constexpr const char *unroll = RUNNEL_UNROLL_FULLY ",instsimplify," RUNNEL_AFTER_UNROLLING;

/// Also finds that an outer counter plus each value of an unrolled one does not wrap.
inline constexpr const char *unroll_thoroughly =
    RUNNEL_UNROLL_FULLY ",instsimplify,loop(narrow-indvars)," RUNNEL_AFTER_UNROLLING;

/// Only once the addresses in an unrolled row have been combined are they seen to be the same.
inline constexpr const char *after_unrolling_rows = "early-cse<memssa>,dse,combine,adce";

inline constexpr const char *after_promoting_arguments =
    "promote,early-cse<memssa>,combine,simplifycfg,loop-mssa(licm),adce";

/// For a whole group in scalar code, whose regions hand over through flags that are mostly constant.
inline constexpr const char *after_serialising =
    "promote,sccp,simplifycfg,early-cse<memssa>,combine,correlated-propagation,simplifycfg,"
    "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm),"
    "loop(narrow-indvars,loop-deletion),sccp,simplifycfg,combine,adce,simplifycfg";

inline constexpr const char *tidy_after_vectorising = "promote,early-cse<memssa>,simplifycfg";

inline constexpr const char *after_vectorising =
    "combine,counted-exits,loop-mssa(licm),loop(wide-indvars,loop-deletion),early-cse<memssa>,adce,simplifycfg";

/// The same for first code in vectors, where widening the counters of the loops over tiles is not worth its time.
inline constexpr const char *quickly_after_vectorising = "combine,loop-mssa(licm),adce,simplifycfg";

/// For regions that run one work-item at a time, whose own loops and vectors LLVM may then widen.
inline constexpr const char *scalar_extras =
    "gvn,combine,"
    "loop-mssa(licm,loop-rotate,simple-loop-unswitch<nontrivial>),simplifycfg,loop(loop-deletion),inject-tli-mappings,"
    "shield-loops,loop-vectorize,combine,simplifycfg,slp-vectorizer,vector-combine,combine,"
    "loop-unroll<O2>,loop-mssa(licm),instsimplify,div-rem-pairs,simplifycfg";

#undef RUNNEL_AFTER_UNROLLING
#undef RUNNEL_UNROLL_FULLY

} // namespace runnel::cpu::pipelines
