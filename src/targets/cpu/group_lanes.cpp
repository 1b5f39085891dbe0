#include "targets/cpu/group_lanes.h"

#include "ir/helpers.h"
#include "ir/spir.h"
#include "protocol/cpu_abi.h"
#include "simd/analysis/group_lane_gain.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/private_arrays.h"
#include "simd/transform/serial_group.h"
#include "targets/cpu/bundles.h"
#include "targets/cpu/item_signature.h"
#include "targets/cpu/pipelines.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

using Signature = ItemSignature;

bool is_local(const Value &pointer) {
  return pointer.getType()->isPointerTy() && pointer.getType()->getPointerAddressSpace() == spir::Local;
}

/// Of a local argument or variable. Nothing if launches differ in it.
std::optional<uint64_t> local_bytes(const Argument &parameter, const compiler::KernelInfo &kernel,
                                    const LaunchFacts &facts) {
  const size_t index = Signature::argument_index(parameter);
  if (index >= kernel.arguments.size()) return parameter.getDereferenceableBytes();
  return index < facts.constants.size() ? facts.constants[index] : std::nullopt;
}

/// Huge if it is not known.
uint64_t bytes_of_group(Function &item, const compiler::KernelInfo &kernel, const LaunchFacts &facts) {
  uint64_t bytes = simd::private_array_bytes(item) * product_of(facts.local_size);
  for (const Argument &parameter : item.args())
    if (is_local(parameter)) bytes += local_bytes(parameter, kernel, facts).value_or(UINT32_MAX);
  return bytes;
}

/// Whether the function could tell that its local memory has moved.
bool observes_local_addresses(Function &item) {
  return !Signature::at(item, Signature::index(Signature::Arena))->use_empty() ||
         any_of(instructions(item), [](const Instruction &cast) {
           return isa<PtrToIntInst, AddrSpaceCastInst>(cast) && is_local(*cast.getOperand(0));
         });
}

/// Only this work-item will reach it, and it holds whatever it held before.
void make_local_accesses_private(Function &item) {
  const auto accesses_local = [](const Instruction &access) {
    return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(access) &&
           is_local(*access.getOperand(isa<StoreInst>(access)));
  };
  for (Instruction &access : make_early_inc_range(make_filter_range(instructions(item), accesses_local)))
    if (auto *update = dyn_cast<AtomicRMWInst>(&access))
      lowerAtomicRMWInst(update);
    else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access))
      lowerAtomicCmpXchgInst(exchange);
  for (Instruction &access : make_filter_range(instructions(item), accesses_local)) {
    access.setMetadata(LLVMContext::MD_tbaa, nullptr);
    if (auto *store = dyn_cast<StoreInst>(&access)) {
      store->setAtomic(AtomicOrdering::NotAtomic);
      store->setVolatile(false);
      continue;
    }
    cast<LoadInst>(access).setAtomic(AtomicOrdering::NotAtomic);
    cast<LoadInst>(access).setVolatile(false);
    Value *frozen = IRBuilder<>(access.getNextNode()).CreateFreeze(&access);
    access.replaceUsesWithIf(frozen, [&](const Use &use) { return use.getUser() != frozen; });
  }
}

Function &declare_like(Function &item) {
  Function &outer = *Function::Create(item.getFunctionType(), Function::InternalLinkage, "", item.getParent());
  outer.copyAttributesFrom(&item);
  for (const simd::Param id : {simd::Param::X, simd::Param::Linear, simd::Param::SizeX})
    param(outer, id)->addAttr(Attribute::get(item.getContext(), Attribute::Range,
                                             ConstantRange(APInt(32, 0), APInt(32, most_groups_in_a_call + 1))));
  return outer;
}

Value *new_array(IRBuilder<> &builder, uint64_t bytes) {
  AllocaInst *array = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  array->setAlignment(Align(128));
  return array;
}

/// With room on both sides: programs read before an array, and ask for too small a one, and get away with it.
Value *new_local_array(IRBuilder<> &builder, uint64_t bytes) {
  const uint64_t margin = alignTo(bytes + 1, arena_alignment);
  return builder.CreatePtrAdd(new_array(builder, bytes + 2 * margin), builder.getInt64(margin));
}

/// As the last steps of a reduction that was written for a warp do, with no barrier between them.
bool relies_on_lock_step(Function &item) {
  const auto is_volatile_local = [](const Instruction &access) {
    return access.isVolatile() && !access.isAtomic() && getLoadStorePointerOperand(&access) &&
           is_local(*getLoadStorePointerOperand(&access));
  };
  SetVector<const Instruction *> after_store;
  for (const Instruction &store : instructions(item))
    if (isa<StoreInst>(store) && is_volatile_local(store)) after_store.insert(&store);
  for (size_t next = 0; next < after_store.size(); ++next) {
    const Instruction &reached = *after_store[next];
    if (isa<LoadInst>(reached) && is_volatile_local(reached)) return true;
    if (reached.isTerminator())
      for (const BasicBlock *block : successors(&reached)) after_store.insert(&block->front());
    else if (simd::primitive_of(reached) != simd::Primitive::Barrier)
      after_store.insert(reached.getNextNode());
  }
  return false;
}

} // namespace

std::optional<GroupLanes> consider_group_lanes(const Item &item, const compiler::KernelInfo &kernel,
                                               const LaunchFacts &facts, const simd::Options &options,
                                               ir::PassRunner &passes) {
  constexpr uint64_t most_bytes = 32 << 10, most_instructions = 4000;
  const uint64_t fewest_groups = options.layout_seed ? 2 : 64;
  const uint64_t items = product_of(facts.local_size);
  Function &function = *item.function;
  const bool shares_memory = kernel.uses_barriers || kernel.local_bytes || kernel.has_local_arguments();
  if (!facts.hot || !facts.small || !facts.uniform_groups || facts.merged_size[0] || items == 0 || !shares_memory ||
      kernel.uses_sub_groups || simd::has_collectives(function) || kernel.uses_printf || item.follows_stored_pointers ||
      !ir::helpers_of(function).empty() || function.getInstructionCount() > most_instructions)
    return std::nullopt;
  const unsigned dimension = facts.global_size[0] == facts.local_size[0];
  if (facts.global_size[dimension] < fewest_groups * facts.local_size[dimension] ||
      (dimension == 1 && facts.global_size[2] != facts.local_size[2]))
    return std::nullopt;
  if (bytes_of_group(function, kernel, facts) > most_bytes || may_watch_other_groups(function) ||
      relies_on_lock_step(function) || observes_local_addresses(function))
    return std::nullopt;
  simd::make_canonical(function, passes);
  const simd::BlockOrder order(function);
  if (!simd::passes_barriers_together(simd::ShapeAnalysis(order, options))) return std::nullopt;
  if (options.layout_seed) return GroupLanes{dimension, options.cost_noise(function.getInstructionCount()) > 0.1};
  if (items == 1) return GroupLanes{dimension, true}; // The cost model may still leave them scalar.
  const auto id = [&](Signature::Extent which) { return Signature::at(function, Signature::index(which, dimension)); };
  const double gain = simd::group_lane_gain(order, options, {id(Signature::GroupId), id(Signature::FirstId)});
  // The gain leaves out the lanes that idle, and the waits at barriers. In a small group both count for much.
  constexpr double likely_gain = 3, possible_gain = 0.3;
  const bool is_small = items <= options.target.vector_bytes / 2;
  if (gain < possible_gain && !is_small) return std::nullopt;
  return GroupLanes{dimension, gain >= likely_gain};
}

void put_groups_in_lanes(Item &item, unsigned dimension, const compiler::KernelInfo &kernel, const LaunchFacts &facts,
                         simd::Options &options, ir::PassRunner &passes) {
  Function &outer = declare_like(*item.function);
  outer.setName(item.function->getName() + ".groups");
  options.busy_bytes = bytes_of_group(*item.function, kernel, facts);
  const simd::GroupFunction group = simd::build_serial_group(*item.function, options, passes);
  make_local_accesses_private(*group.function);

  IRBuilder<> builder(BasicBlock::Create(outer.getContext(), "entry", &outer));
  SmallVector<Value *> arguments;
  for (const uint64_t size : facts.local_size) arguments.push_back(builder.getInt32(size));
  arguments.push_back(
      new_array(builder, group.fixed_bytes + group.bytes_per_item * alignTo(product_of(facts.local_size), 64) + 4));
  const size_t first_uniform = arguments.size();
  for (Argument &parameter : drop_begin(outer.args(), simd::fixed_param_count)) {
    arguments.push_back(&parameter);
    if (is_local(parameter))
      arguments.back() = builder.CreateAddrSpaceCast(new_local_array(builder, *local_bytes(parameter, kernel, facts)),
                                                     parameter.getType());
  }
  const auto advance = [&](Signature::Extent which, uint64_t step) {
    Value *&id = arguments[first_uniform + Signature::index(which, dimension)];
    Value *distance = builder.CreateMul(param(outer, simd::Param::X), builder.getInt32(step), "", true, true);
    id = builder.CreateAdd(id, distance, "", true, true);
  };
  advance(Signature::GroupId, 1);
  advance(Signature::FirstId, facts.local_size[dimension] >> Signature::first_id_alignment(facts, dimension));
  CallInst *call = builder.CreateCall(group.function, arguments);
  builder.CreateRetVoid();
  InlineFunctionInfo information;
  InlineFunction(*call, information, false, nullptr, /*InsertLifetime=*/false);
  group.function->eraseFromParent();
  passes.run(outer, pipelines::after_serialising);

  item.function = &outer;
  item.group_lanes = dimension;
  options.local_size = {0, 1, 1};
  options.items_are_groups = true;
  options.local_limit = {};
  options.local_multiple = {1, 1, 1};
}

} // namespace runnel::cpu
