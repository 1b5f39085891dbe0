#pragma once

#include "analysis/report.h"
#include "protocol/cpu_code.h"

namespace llvm {
class Module;
}

/// The vectoriser's decisions, in words.
namespace runnel::analysis {

/// The final IR of `report.info` for the present cpu::HostTarget. Adds to the report what was decided on the way.
/// `written` is the kernel as the front end left it.
std::unique_ptr<llvm::Module> lower_with_remarks(const compiler::Unit &unit, const llvm::Module &written,
                                                 const cpu::LaunchFacts &facts, KernelReport &report);

/// The same decisions, for code that has run.
KernelReport remarks_on(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const cpu::LaunchFacts &facts);

} // namespace runnel::analysis
