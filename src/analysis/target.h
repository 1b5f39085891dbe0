#pragma once

#include "analysis/report.h"
#include "compiler/compiler.h"
#include "protocol/analysis.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace runnel::analysis {

/// What is known of a kernel's launches.
struct Shape {
  unsigned dimensions = 1;
  std::array<uint64_t, 3> local_size{}; ///< Zeros if it is unknown.

  uint64_t group_size() const { return local_size[0] * local_size[1] * local_size[2]; }
};

/// A machine to compile for, through the pipeline that a device of its family uses.
class Target {
public:
  virtual ~Target() = default;

  virtual std::string name() const = 0;
  virtual std::string_view family() const = 0;
  virtual compiler::Dialect dialect() const = 0;
  virtual llvm::TargetMachine &machine() = 0;

  /// The final IR of `report.info`. Adds to the report what was decided on the way. `written` is the kernel as the
  /// front end left it.
  virtual std::unique_ptr<llvm::Module> lower(const compiler::Unit &unit, const llvm::Module &written,
                                              const Shape &shape, KernelReport &report) = 0;
  /// Adds what the kernel's assembly shows.
  virtual void measure(const std::string & /*assembly*/, const Shape & /*shape*/, KernelReport & /*report*/) {}
};

/// Each gives null for a name that is not its family's.
std::unique_ptr<Target> cpu_target(std::string_view name);
std::unique_ptr<Target> nvidia_target(std::string_view name);
std::unique_ptr<Target> amd_target(std::string_view name);

std::vector<std::string> x86_names();
std::vector<std::string> arm_names();
std::vector<std::string> nvidia_names();
std::vector<std::string> amd_names();

/// Throws Error for an unknown name.
std::unique_ptr<Target> find_target(std::string_view name);
std::string list_targets();

} // namespace runnel::analysis
