#pragma once

#include "instrument/accesses.h"

namespace runnel::check {

/// Shows the runtime each access of shared memory, and follows uninitialised values to the branches and addresses that
/// they reach. The accesses have their guards already.
///
///     x = p[i];                       read(site, item, p_object, 4 * i, 4, &x_shadow);  x = p[i];
///     if (x > 0)              =>      if (x_shadow) undefined(branch_site, item, x_shadow);
///       p[j] = x;                     if (x > 0)
///                                       write(other_site, item, p_object, 4 * j, 4, &x_shadow), p[j] = x;
///
/// A screen follows only private values here. It doubts a launch in which an uninitialised one leaves its work-item,
/// and so can take those that it reads from shared memory to be initialised.
void watch_accesses(Workshop &shop, const std::vector<Access> &accesses, Provenances &provenances,
                    llvm::ArrayRef<llvm::Instruction *> branches);

} // namespace runnel::check
