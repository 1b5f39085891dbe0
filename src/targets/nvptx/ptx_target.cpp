#include "targets/nvptx/ptx_target.h"

#include "ir/tethers.h"
#include "support/error.h"
#include "targets/nvptx/adaptations.h"
#include "targets/nvptx/conversions.h"
#include "targets/nvptx/differences.h"
#include "targets/nvptx/narrow_stores.h"
#include "targets/nvptx/negations.h"
#include "targets/nvptx/pinned_flags.h"
#include "targets/nvptx/reconvergence.h"
#include "targets/nvptx/shared_divisors.h"
#include "targets/nvptx/wrapping_loops.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::cuda {
namespace {

constexpr const char *triple = "nvptx64-nvidia-cuda";

const llvm::Target &nvptx() {
  static const llvm::Target *const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string error;
    const llvm::Target *found = TargetRegistry::lookupTarget(Triple(triple), error);
    if (!found) internal_error(error);
    return found;
  }();
  return *target;
}

bool is_ptx_name(StringRef name) {
  const auto is_word = [](char c) { return isAlnum(c) || c == '_'; };
  return all_of(name, is_word) && !is_contained({"_", "WARP_SZ", "function_name", "inlined_at"}, name);
}

class PtxTarget final : public gpu::Target {
public:
  explicit PtxTarget(std::unique_ptr<TargetMachine> machine) : machine_(std::move(machine)) {}

  TargetMachine &machine() override { return *machine_; }
  const char *extension() const override { return "ptx"; }
  unsigned sub_group_size() const override { return warp_size; }
  uint64_t max_static_local_bytes() const override { return 48 << 10; }

  /// The constant bank cannot hold a buffer, so constant memory is global memory behind the read-only cache.
  unsigned address_space(spir::AddressSpace space) const override {
    if (space == spir::Local) return NVPTXAS::ADDRESS_SPACE_SHARED;
    return space == spir::Global || space == spir::Constant ? NVPTXAS::ADDRESS_SPACE_GLOBAL
                                                            : NVPTXAS::ADDRESS_SPACE_GENERIC;
  }

  /// The limit on groups is also one on registers, so every launch that the facts allow fits.
  void mark_kernel(Function &entry, const gpu::Facts &facts) const override {
    entry.setCallingConv(CallingConv::PTX_Kernel);
    entry.addFnAttr("nvvm.maxntid", std::to_string(facts.largest_group));
    // The assembler then spends registers on starting loads early. Asking for more blocks can make it loop for ever.
    if (facts.few_threads != facts.tries(gpu::Strategy::OtherRegisters)) entry.addFnAttr("nvvm.minctasm", "1");
    if (!is_ptx_name(entry.getName())) entry.setName("kernel$" + toHex(entry.getName()));
  }

  Value *read(Builder &builder, Register which, unsigned dimension) const override {
    using namespace Intrinsic;
    constexpr ID registers[][3] = {
        {nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z},
        {nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z},
        {nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z}};
    return builder.CreateIntrinsic(registers[static_cast<size_t>(which)][dimension], {});
  }

  void barrier(Builder &builder) const override {
    builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  }
  void sub_group_barrier(Builder &builder) const override {
    builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {members(builder)});
  }

  Value *ballot(Builder &builder, Value *predicate) const override {
    return builder.CreateZExt(builder.CreateIntrinsic(Intrinsic::nvvm_vote_ballot_sync, {members(builder), predicate}),
                              builder.getInt64Ty());
  }

  Value *shuffle(Builder &builder, Value *word, Value *lane) const override {
    return builder.CreateIntrinsic(Intrinsic::nvvm_shfl_sync_idx_i32,
                                   {members(builder), word, lane, builder.getInt32(warp_size - 1)});
  }

  Value *is_in(Builder &builder, Value *pointer, spir::AddressSpace space) const override {
    return builder.CreateIntrinsic(
        space == spir::Local ? Intrinsic::nvvm_isspacep_shared : Intrinsic::nvvm_isspacep_local, {pointer});
  }

  Value *rsqrt_estimate(Builder &builder, Value *x) const override {
    return builder.CreateIntrinsic(Intrinsic::nvvm_rsqrt_approx_ftz_f, {x});
  }

  void adapt(Module &module, const compiler::CodeOptions &options) const override {
    ir::tether_lock_releases(module);
    use_special_function_unit(module, options);
    narrow_local_fences(module);
    type_inline_assembly(module);
    place_reconvergence_points(module);
    keep_only_line_directives(module);
  }
  void finish(Function &function) const override {
    lower_tethers(function);
    lower_reconvergence_points(function);
    keep_subnormal_sums(function);
    order_atomics(function);
    keep_subnormal_halves(function);
    protect_wrapping_indices(function);
    convert_narrow_integers_by_addition(function);
    saturate_in_hardware(function);
    use_absolute_differences(function);
    share_divisors(function);
    keep_wrapping_loops_rolled(function);
    keep_parameters_in_registers(function);
    constexpr unsigned may_run_short_of_registers = 256;
    if (function.getInstructionCount() >= may_run_short_of_registers) pin_flags(function);
  }
  std::string emit(Module &module) override {
    return without_negations(with_explicit_truncations(Target::emit(module)));
  }

private:
  /// The whole warp, until lower_reconvergence_points puts in the real ones.
  static Value *members(Builder &builder) { return builder.getInt32(UINT32_MAX); }

  std::unique_ptr<TargetMachine> machine_;
};

} // namespace

std::unique_ptr<gpu::Target> make_target(std::string_view architecture, int version) {
  const std::unique_ptr<MCSubtargetInfo> known(nvptx().createMCSubtargetInfo(Triple(triple), "", ""));
  StringRef digits = architecture;
  int number = 0;
  require(known->isCPUStringValid(architecture) && digits.consume_front("sm_") && !digits.consumeInteger(10, number) &&
              number >= oldest_compute_capability,
          CL_INVALID_VALUE, "'{}' is not an NVIDIA architecture from sm_{} up", architecture,
          oldest_compute_capability);
  // PTX 8.1 allows 32 KiB of parameters. For later architectures LLVM picks the version that brought them.
  if (!version && number <= 90 && number != 88) version = 81;
  return std::make_unique<PtxTarget>(std::unique_ptr<TargetMachine>(
      nvptx().createTargetMachine(Triple(triple), architecture, version ? fmt::format("+ptx{}", version) : "", {},
                                  std::nullopt, std::nullopt, CodeGenOptLevel::Aggressive)));
}

} // namespace runnel::cuda
