#include "targets/cpu/warm_up.h"

#include "ir/emission.h"
#include "ir/pass_runner.h"
#include "targets/cpu/host_target.h"
#include "targets/cpu/pipelines.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

constexpr const char *sample = R"(
define void @sample(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %p, i32 %i
  %x = load <8 x float>, ptr %at
  %on = fcmp olt <8 x float> %x, zeroinitializer
  %square = fmul <8 x float> %x, %x
  %y = select <8 x i1> %on, <8 x float> %square, <8 x float> %x
  store <8 x float> %y, ptr %at
  %next = add i32 %i, 8
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
})";

void compile_sample(TargetMachine &machine) {
  LLVMContext context;
  SMDiagnostic error;
  const std::unique_ptr<Module> module = parseAssemblyString(sample, error, context);
  module->setDataLayout(machine.createDataLayout());
  ir::PassRunner passes(&machine);
  for (const char *pipeline :
       {pipelines::before_vectorising, pipelines::tidy_after_vectorising, pipelines::after_vectorising})
    passes.run(*module->begin(), pipeline);
  ir::emit_object(*module, machine);
}

} // namespace

void start_warming_up() try {
  // Here, as no other thread may register a target meanwhile.
  std::unique_ptr<TargetMachine> machine =
      HostTarget::named(own_architecture == Architecture::X86 ? "x86-64-v3" : "aarch64")->create_machine(true);
  std::thread([machine = std::move(machine)] { compile_sample(*machine); }).detach();
} catch (const std::system_error &) { // NOLINT(bugprone-empty-catch): it would only have saved time.
}

} // namespace runnel::cpu
