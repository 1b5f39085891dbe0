#pragma once

#include "analysis/target.h"
#include "targets/gpu/target.h"

namespace runnel::analysis {

/// What both makes of GPU share: the lowering of targets/gpu/codegen.h, for an ordinary launch.
class GpuTarget : public Target {
public:
  GpuTarget(std::string_view name, std::unique_ptr<gpu::Target> lowering)
      : name_(name), lowering_(std::move(lowering)) {}

  std::string name() const override { return name_; }
  llvm::TargetMachine &machine() override { return lowering_->machine(); }
  std::unique_ptr<llvm::Module> lower(const compiler::Unit &unit, const llvm::Module &written, const Shape &shape,
                                      KernelReport &report) override;

protected:
  /// Of a large launch, with buffers that do not overlap.
  virtual gpu::Facts facts_for(const compiler::KernelInfo &kernel, const Shape &shape) const;

  /// The number that follows the last `label` in an assembler's text.
  static std::optional<uint64_t> number_after(std::string_view text, std::string_view label);
  /// Of the numbers that stand just before the label, wherever it occurs.
  static uint64_t sum_before(std::string_view text, std::string_view label);

private:
  std::string name_;
  std::unique_ptr<gpu::Target> lowering_;
};

} // namespace runnel::analysis
