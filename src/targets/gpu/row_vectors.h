#pragma once

#include "ir/pass_runner.h"
#include "targets/gpu/row_accesses.h"
#include "targets/gpu/tuning.h"

namespace runnel::gpu {

/// A loop that is unrolled wholly gets its vectors from LLVM, if the rows are aligned. So only the others are taken
/// before unrolling.
enum class RowLoops : bool { LongAndMisaligned, All };

/// Where each thread walks along a row of its own, a warp's access touches 32 lines, and costs the same for one
/// element as for four. So elements travel in aligned vectors, wherever the row starts, and wait in registers.
///
///     for (i = 0; i < n; i++)             for (i = 0; i < n; i++) {
///       out[i] = sum += in[i];      =>      if (i % 4 == 0) read = the next four of in;
///                                           written[i % 4] = sum += read[i % 4];
///                                           if (i % 4 == 3) the last four of out = written;
///                                         }
///
/// No object may exceed 2 GiB. Returns whether there were any such rows.
bool move_rows_in_vectors(llvm::Function &item, RowLoops which, const ThreadIds &ids, bool has_few_threads,
                          const Tuning &tuning, ir::PassRunner &passes);

} // namespace runnel::gpu
