#include "ir/portable_module.h"
#include "programs.h"
#include "support/error.h"
#include "support/large_stack.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include <cfenv>

namespace runnel::compiler {
namespace {

/// The IR of the program's last kernel, or of its variables.
std::string ir_of(const std::string &source, const std::string &options = "", bool variables = false) {
  const auto unit = built(source, "-cl-std=CL3.0 " + options);
  llvm::LLVMContext context;
  const auto module = ir::load_kernel(*unit, variables ? nullptr : &unit->kernels.back(), context);
  EXPECT_FALSE(llvm::verifyModule(*module, &llvm::errs()));
  std::string text;
  llvm::raw_string_ostream(text) << *module;
  return text;
}

TEST(PortableModule, HoldsOneKernelAndWhatItUses) {
  const std::string ir = ir_of(R"(
    constant int other_table[2] = {1, 2};
    kernel void other(global int *p) { *p = other_table[*p]; }
    kernel void inner(global int *p) { *p = abs(*p); }
    kernel void outer(global int *p) { inner(p); })");
  EXPECT_THAT(ir, HasSubstr("define spir_kernel void @outer("));
  EXPECT_THAT(ir, testing::ContainsRegex("define internal [^\n]* @_Z3absi"));
  EXPECT_THAT(ir, Not(HasSubstr("other")));
  EXPECT_THAT(ir, Not(HasSubstr("@inner")));
}

TEST(PortableModule, IsReadyToOptimiseButAssumesNothingOfTypes) {
  const std::string ir = ir_of(kernel_with("float x = p[0]; p[1] = x * x + x;"), "-cl-opt-disable");
  for (const char *present : {"llvm.fmuladd", "llvm.lifetime.start"}) EXPECT_THAT(ir, HasSubstr(present));
  for (const char *absent : {"tbaa", "optnone", "noinline"}) EXPECT_THAT(ir, Not(HasSubstr(absent)));
}

TEST(PortableModule, HasNoOpaqueTypes) {
  const std::string ir = ir_of(R"(
    constant sampler_t fixed = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    float4 read(image2d_t image, sampler_t sampler) { return read_imagef(image, sampler, (int2)0); }
    kernel void k(image2d_t image, sampler_t sampler, global float4 *p, local float4 *l) {
      event_t events[2] = {async_work_group_copy(l + 1, p, 1, 0), async_work_group_copy(l, p, 1, 0)};
      wait_group_events(1, &events[1]);
      *p = read(image, fixed) + read(image, sampler);
    })",
                               "-g");
  EXPECT_THAT(ir, Not(HasSubstr("target(")));
  EXPECT_THAT(ir, HasSubstr("inttoptr (i64 20 to ptr addrspace(1))"));
}

TEST(PortableModule, KernelsOnlyReferToProgramVariables) {
  const std::string source =
      kernel_with("*p = *pointer + c;", "constant int c = 7; constant int *global pointer = &c;");
  EXPECT_THAT(ir_of(source), HasSubstr("@pointer.user = external addrspace(1) global"));
  const std::string variables = ir_of(source, "", true);
  EXPECT_THAT(variables, HasSubstr("@pointer.user = addrspace(1) global ptr addrspace(2) @c.user"));
  EXPECT_THAT(variables, Not(HasSubstr("define")));
}

TEST(LargeStack, HasRoomAndPassesOnExceptions) {
  const auto work = [] {
    [[maybe_unused]] volatile char large[32 << 20];
    large[0] = 1;
    throw std::out_of_range("from within");
  };
  EXPECT_THROW(run_on_large_stack(work), std::out_of_range);
}

TEST(LargeStack, HidesTheHostsFloatingPointModes) {
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  const int traps = fegetexcept(); // Most Arm processors have none.
  std::pair<int, int> inside;
  run_on_large_stack([&] { inside = {std::fegetround(), fegetexcept()}; });
  const std::pair after{std::fegetround(), fegetexcept()};
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(inside, std::pair(FE_TONEAREST, 0));
  EXPECT_EQ(after, std::pair(FE_UPWARD, traps));
}

} // namespace
} // namespace runnel::compiler
