#include "targets/cpu/item_builder.h"

#include "ir/helper_context.h"
#include "ir/helpers.h"
#include "ir/inlining.h"
#include "ir/local_variables.h"
#include "ir/spir.h"
#include "simd/transform/pad_triples.h"
#include "targets/cpu/bundles.h"
#include "targets/cpu/flat_launches.h"
#include "targets/cpu/item_signature.h"
#include "targets/cpu/lone_items.h"
#include "targets/cpu/retarget.h"
#include "targets/cpu/work_item_functions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

using compiler::ArgumentKind;
using Signature = ItemSignature;

void limit(Argument &parameter, uint64_t lowest, uint64_t end) {
  const unsigned bits = parameter.getType()->getIntegerBitWidth();
  parameter.addAttr(
      Attribute::get(parameter.getContext(), Attribute::Range, ConstantRange(APInt(bits, lowest), APInt(bits, end))));
}

void describe_geometry(Function &item, const LaunchFacts &facts) {
  const uint64_t end = facts.small ? uint64_t{1} << 30 : uint64_t{1} << 63;
  uint64_t items = 1;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const auto extent = [&](Signature::Extent which) -> Argument & {
      return *Signature::at(item, Signature::index(which, dimension));
    };
    const uint64_t most = facts.bundled_dimension == dimension ? groups_per_bundle : largest_group;
    const uint64_t size = facts.local_size[dimension] ? facts.local_size[dimension] : most;
    items = std::min(items * size, largest_group);
    limit(*param(item, simd::id_param(Signature::own_dimension(facts, dimension))), 0, size);
    limit(*param(item, simd::size_param(Signature::own_dimension(facts, dimension))), 1, size + 1);
    limit(extent(Signature::EnqueuedSize), 1, size + 1);
    // With these, LLVM proves that the arithmetic on ids does not wrap.
    const uint64_t global = facts.global_size[dimension];
    const uint64_t groups = global ? divideCeil(global, std::max<uint64_t>(facts.local_size[dimension], 1)) : end;
    const uint64_t ids = global && facts.no_global_offset ? global : end;
    limit(extent(Signature::GroupId), 0, groups);
    limit(extent(Signature::GroupCount), 1, end + 1);
    if (!facts.small) continue;
    limit(extent(Signature::FirstId), 0, ((ids - 1) >> Signature::first_id_alignment(facts, dimension)) + 1);
    limit(extent(Signature::GlobalSize), 1, end + 1);
    limit(extent(Signature::GlobalOffset), 0, end);
  }
  limit(*param(item, simd::Param::Linear), 0, items);
  for (const simd::Param which : {simd::Param::TileSlot, simd::Param::TileLanes, simd::Param::GroupPitch})
    limit(*param(item, which), 0, largest_group);
  for (Argument &parameter : item.args()) parameter.addAttr(Attribute::NoUndef);
}

Function *declare_item(Function &kernel, ArrayRef<GlobalVariable *> locals, const LaunchFacts &facts) {
  IRBuilder<> types(kernel.getContext());
  SmallVector<Type *> uniforms(Signature::index(Signature::WorkDim), types.getIntNTy(facts.small ? 32 : 64));
  uniforms.push_back(types.getInt32Ty());
  uniforms.resize(Signature::first_argument, types.getInt64Ty());
  append_range(uniforms, kernel.getFunctionType()->params());
  for (const GlobalVariable *variable : locals) uniforms.push_back(variable->getType());
  Function *item = simd::create_item_function(*kernel.getParent(), uniforms, kernel.getName() + ".item");
  set_target_attributes(*item);
  describe_geometry(*item, facts);
  return item;
}

void call_kernel(Function &item, Function &kernel, const compiler::KernelInfo &info, const LaunchFacts &facts) {
  IRBuilder<> builder(BasicBlock::Create(item.getContext(), "entry", &item));
  SmallVector<Value *> arguments;
  for (const Argument &declared : kernel.args()) {
    const unsigned index = declared.getArgNo();
    Argument *parameter = Signature::at(item, Signature::first_argument + index);
    parameter->setName(declared.getName());
    arguments.push_back(parameter);
    if (Type *record = declared.getParamByValType()) {
      // A copy that the kernel never changes can then be read in place.
      AttrBuilder attributes(item.getContext());
      attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
      attributes.addAlignmentAttr(declared.getParamAlign());
      attributes.addDereferenceableAttr(item.getDataLayout().getTypeAllocSize(record));
      parameter->addAttrs(attributes);
    } else if (!facts.constants.empty() && facts.constants[index]) {
      const ArgumentKind kind = info.arguments[index].kind;
      if (kind == ArgumentKind::Buffer)
        item.addDereferenceableParamAttr(parameter->getArgNo(), *facts.constants[index]);
      else if (kind != ArgumentKind::Image && kind != ArgumentKind::Local)
        arguments.back() = ir::constant_of(declared.getType(), *facts.constants[index], item.getDataLayout());
    }
  }
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
}

/// Returns whether any became known.
bool fold_image_formats(Function &item, const LaunchFacts &facts) {
  Function *primitive = item.getParent()->getFunction("__runnel_image_format");
  if (!primitive || facts.constants.empty()) return false;
  bool folded = false;
  for (User *user : make_early_inc_range(primitive->users())) {
    auto *call = cast<CallInst>(user);
    const auto *image = dyn_cast<Argument>(call->getArgOperand(0)->stripPointerCasts());
    if (!image || image->getParent() != &item) continue;
    const auto &format = facts.constants[Signature::argument_index(*image)];
    if (!format) continue;
    call->replaceAllUsesWith(ConstantInt::get(call->getType(), *format));
    call->eraseFromParent();
    folded = true;
  }
  return folded;
}

void bind_local_variables(Item &item, ArrayRef<GlobalVariable *> locals, bool as_private, bool is_bundle) {
  Function &function = *item.function;
  convertUsersOfConstantsToInstructions(to_vector_of<Constant *>(locals), &function);
  for (const auto [index, variable] : enumerate(locals)) {
    uint64_t size = function.getDataLayout().getTypeAllocSize(variable->getValueType());
    const Align alignment = std::max(variable->getAlign().valueOrOne(), Align(size >= 64 ? 64 : 8));
    // An odd number of cache lines, so that a bundle's copies do not all fall into the same sets.
    const uint64_t pitch = alignTo(size, alignment) | alignment.value();
    if (is_bundle) size = pitch * groups_per_bundle;
    item.local_offsets.push_back(alignTo(item.local_bytes, alignment));
    item.local_bytes = item.local_offsets.back() + size;

    simd::pad_stores_to(*variable, variable->getValueType(), function);
    Argument *address = function.getArg(function.arg_size() - locals.size() + index);
    address->setName(variable->getName());
    AttrBuilder attributes(function.getContext());
    address->addAttrs(attributes.addAlignmentAttr(alignment).addDereferenceableAttr(size));
    Value *own = as_private ? ir::privatise(*variable, function) : address;
    if (is_bundle) {
      IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      Value *member = builder.CreateZExt(param(function, simd::Param::Y), builder.getInt64Ty());
      own = builder.CreateInBoundsGEP(ArrayType::get(builder.getInt8Ty(), pitch), address, member);
    }
    variable->replaceUsesWithIf(own, [&](const Use &use) {
      return isa<Instruction>(use.getUser()) && cast<Instruction>(use.getUser())->getFunction() == &function;
    });
  }
}

} // namespace

Item build_item(Function &kernel, const compiler::KernelInfo &info, const LaunchFacts &facts, ir::PassRunner &passes) {
  SmallVector<GlobalVariable *> locals;
  for (GlobalVariable &variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == spir::Local) locals.push_back(&variable);
  Item item{declare_item(kernel, locals, facts)};
  const bool merges_locals = facts.merged_size[0] && !facts.bundled_dimension && !locals.empty();
  item.reuses_locals = merges_locals && !ir::may_privatise_locals(*kernel.getParent());
  call_kernel(*item.function, kernel, info, facts);
  ir::inline_calls(*item.function, kernel, [&] {
    if (fold_image_formats(*item.function, facts)) passes.run(*item.function, "sccp,simplifycfg");
  });
  for (Function *helper : ir::helpers_of(*item.function)) {
    passes.run(*helper, "promote,sccp");
    expand_address_space_tests(*helper);
  }
  ir::pass_context_to_helpers(*item.function,
                              [](const GlobalObject &symbol) { return symbol.getAddressSpace() == spir::Local; });
  bind_local_variables(item, locals, merges_locals && !item.reuses_locals, facts.bundled_dimension.has_value());
  passes.run(*item.function, "promote");
  if (has_lone_items(facts) && !info.uses_sub_groups) drop_barriers(*item.function);
  fold_image_formats(*item.function, facts);
  if (facts.flat_size)
    lay_out_in_rows(*item.function, facts, passes);
  else
    item.in_rows = find_rows(*item.function, info, facts, passes);
  lower_work_item_functions(*item.function, facts);
  return item;
}

} // namespace runnel::cpu
