#include "instrument/accesses.h"

#include "instrument/components.h"
#include "instrument/data_flow.h"
#include "instrument/source_facts.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace runnel::check {
namespace {

using Action = Site::Action;

/// Of an atomic function, those before its orders and its scope.
unsigned operands_of_atomic(StringRef name) {
  return name.starts_with("atomic_load") || name.contains("flag") ? 1 : name.contains("compare_exchange") ? 3 : 2;
}

class Finder {
public:
  explicit Finder(Workshop &shop) : shop_(shop) {}

  std::vector<Access> accesses;

  void visit(Instruction &instruction) {
    if (instruction.hasMetadata(LLVMContext::MD_invariant_load)) return; // Of an image's descriptor.
    if (isa<LoadInst, StoreInst>(instruction)) {
      add(instruction, getLoadStorePointerOperand(&instruction), size_of(getLoadStoreType(&instruction)),
          {.action = isa<LoadInst>(instruction) ? Action::Read : Action::Write,
           .alignment = required_alignment(instruction),
           .vector_alignment = alignment_of_vector(instruction),
           .is_guess = is_guess(instruction)});
    } else if (auto *block = dyn_cast<MemIntrinsic>(&instruction)) {
      visit_block(*block);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      add_atomic(instruction, instruction.getOperand(1)->getType(),
                 {.action = Action::Write, .reads_too = true, .needs_reading = true});
    } else if (is_atomic_access(builtin_name(instruction))) {
      visit_atomic(cast<CallInst>(instruction));
    }
  }

private:
  Value *size_of(Type *type) const { return shop_.builder.getInt64(shop_.data.getTypeStoreSize(type)); }

  void add(Instruction &instruction, Value *pointer, Value *size, Site site) {
    const MDNode *copy = instruction.getMetadata(of_copy_kind);
    site.is_of_copy = copy != nullptr;
    if (copy && cast<MDString>(copy->getOperand(0))->getString().contains("Dv3_"))
      site.component_of_triple = getLoadStoreType(&instruction)->getScalarSizeInBits() / 8;
    site.is_atomic |= instruction.isAtomic();
    accesses.push_back({&instruction, pointer, size, shop_.add_site(instruction, std::move(site))});
  }

  void visit_block(MemIntrinsic &block) {
    shop_.builder.SetInsertPoint(&block);
    Value *size = shop_.builder.CreateZExt(block.getLength(), shop_.builder.getInt64Ty());
    const auto aligned = [](Action action, MaybeAlign alignment) {
      return Site{.action = action, .alignment = static_cast<uint32_t>(alignment.valueOrOne().value())};
    };
    Site write = aligned(Action::Write, block.getDestAlign());
    if (auto *copy = dyn_cast<MemTransferInst>(&block)) {
      add(block, copy->getRawSource(), size, aligned(Action::Read, copy->getSourceAlign()));
      read_layout(block, write);
    }
    add(block, block.getRawDest(), size, std::move(write));
  }

  void add_atomic(Instruction &instruction, Type *type, Site site) {
    site.is_atomic = true;
    site.alignment = shop_.data.getTypeStoreSize(type);
    shop_.map.has_group_wide_atomics |= site.is_group_wide;
    add(instruction, instruction.getOperand(0), size_of(type), std::move(site));
  }

  void visit_atomic(CallInst &call) {
    const StringRef name = builtin_name(call);
    const bool loads = name.starts_with("atomic_load"), stores = call.getType()->isVoidTy();
    const bool compares = name.contains("compare_exchange"), is_flag = name.contains("flag");
    const unsigned operands = operands_of_atomic(name);
    Site site{.action = loads ? Action::Read : Action::Write};
    const bool only_exchanges = name.contains("atomic_exchange") || name.ends_with("_xchg");
    site.reads_too = !loads && !stores && !only_exchanges;
    site.needs_reading = site.reads_too || !call.use_empty();
    if (loads || stores || is_flag || name.contains("exchange") || name.contains("fetch")) {
      const unsigned scope = operands + (compares ? 2 : 1);
      read_ordering(operands < call.arg_size() ? call.getArgOperand(operands) : nullptr,
                    scope < call.arg_size() ? call.getArgOperand(scope) : nullptr, site);
    } else {
      site.acquires = true; // OpenCL C 1.x has no way to ask for it.
    }
    Type *type = is_flag              ? shop_.builder.getInt32Ty()
                 : stores || compares ? call.getArgOperand(operands - 1)->getType()
                                      : call.getType();
    add_atomic(call, type, std::move(site));
  }

  Workshop &shop_;
};

Value *any(IRBuilder<> &builder, Value *a, Value *b) {
  return a == builder.getFalse() ? b : b == builder.getFalse() ? a : builder.CreateOr(a, b);
}

/// One comparison with a bound that is the same for all work-items.
Value *crosses(IRBuilder<> &builder, Value *offset, Value *size, Value *limit) {
  Value *end = builder.CreateAdd(limit, builder.getInt64(1));
  const bool is_known = isa<ConstantInt>(end) && isa<ConstantInt>(size);
  Value *starts = is_known
                      ? builder.getInt(cast<ConstantInt>(end)->getValue().usub_sat(cast<ConstantInt>(size)->getValue()))
                      : builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, end, size);
  return builder.CreateICmpUGE(offset, starts);
}

/// Returns whether those are all.
bool collect_objects(const Workshop &shop, Value *object, SmallVectorImpl<uint32_t> &known) {
  SmallSetVector<Value *, 8> seen;
  seen.insert(object);
  bool are_all = true;
  for (size_t next = 0; next < seen.size(); ++next)
    if (const auto *constant = dyn_cast<ConstantInt>(object = seen[next]))
      known.push_back(constant->getZExtValue());
    else if (isa<PHINode, SelectInst>(object))
      seen.insert_range(drop_begin(cast<User>(object)->operand_values(), isa<SelectInst>(object)));
    else if (const SmallVector<Value *> sent = shop.calls.sent_for(object); !sent.empty())
      seen.insert_range(sent);
    else
      are_all = false;
  return are_all;
}

void note_write(Workshop &shop, Value *object) {
  SmallVector<uint32_t> known;
  shop.map.writes_unknown_objects |= !collect_objects(shop, object, known);
  for (const uint32_t each : known) shop.map.objects[each].is_written = true;
}

/// Returns whether the access may go ahead after all.
Value *report_fault(Workshop &shop, const Access &access) {
  IRBuilder<> &builder = shop.builder;
  const Provenance &from = access.provenance;
  Value *member = builder.getInt64(0), *member_offset = member;
  for (const Provenance::Member &candidate : reverse(from.members)) {
    Value *is_crossed = crosses(builder, candidate.offset, access.size, candidate.size);
    member = builder.CreateSelect(is_crossed, candidate.object, member);
    member_offset = builder.CreateSelect(is_crossed, candidate.offset, member_offset);
  }
  Value *allowed =
      shop.call_reporting_hook("fault", builder.getInt64Ty(),
                               {builder.getInt64(access.site), shop.call_path(), shop.global_item(), from.object,
                                from.offset, access.size, member, member_offset, access.vector_offset});
  return builder.CreateAnd(builder.CreateIsNotNull(allowed),
                           create_marker(builder, Marker::General, builder.getInt1Ty(), {}));
}

void guard(Workshop &shop, const Access &access) {
  Instruction &instruction = *access.instruction;
  BasicBlock *head = instruction.getParent(), *body = head->splitBasicBlock(&instruction);
  // The notes for a debugger that follow the access go with its result, rather than stay behind.
  BasicBlock::iterator next = std::next(instruction.getIterator());
  next.setHeadBit(true);
  BasicBlock *after = body->splitBasicBlock(next);
  body->getTerminator()->setDebugLoc(instruction.getDebugLoc());
  BasicBlock *fault = BasicBlock::Create(instruction.getContext(), "fault", head->getParent(), body);
  IRBuilder<> &builder = shop.builder;
  head->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(head);
  builder.SetCurrentDebugLocation(instruction.getDebugLoc());
  if (shop.screen) shop.doubt(access.is_bad);
  builder.CreateCondBr(access.is_bad, fault, body, MDBuilder(builder.getContext()).createUnlikelyBranchWeights());
  builder.SetInsertPoint(fault);
  builder.CreateCondBr(shop.screen ? builder.getFalse() : report_fault(shop, access), body, after);
  if (instruction.use_empty()) return;
  PHINode *result = PHINode::Create(instruction.getType(), 2, "", after->begin());
  instruction.replaceAllUsesWith(result);
  result->addIncoming(&instruction, body);
  result->addIncoming(Constant::getNullValue(instruction.getType()), fault);
}

} // namespace

bool is_atomic_access(StringRef builtin) {
  return (builtin.starts_with("atomic_") || builtin.starts_with("atom_")) && builtin != "atomic_init" &&
         builtin != "atomic_work_item_fence";
}

void read_ordering(const Value *order, const Value *scope, Site &site) {
  enum Order : uint8_t { Relaxed = 0, Acquire = 2, Release = 3, Both = 4 };
  enum Scope : uint8_t { Group = 1, Device = 2, AllDevices = 3 };
  const auto value_or = [](const Value *value, uint64_t otherwise) {
    return isa_and_nonnull<ConstantInt>(value) ? cast<ConstantInt>(value)->getZExtValue() : otherwise;
  };
  site.acquires = value_or(order, Both) != Relaxed && value_or(order, Both) != Release;
  site.releases = value_or(order, Both) != Relaxed && value_or(order, Both) != Acquire;
  site.is_group_wide = value_or(scope, Device) != Device && value_or(scope, Device) != AllDevices;
}

bool has_variable_ordering(const Instruction &instruction) {
  const StringRef name = builtin_name(instruction);
  const bool is_fence = name == "atomic_work_item_fence";
  if (!is_fence && !(is_atomic_access(name) && name.ends_with("_explicit"))) return false;
  return !all_of(drop_begin(cast<CallInst>(instruction).args(), is_fence ? 1 : operands_of_atomic(name)),
                 [](const Value *operand) { return isa<Constant>(operand); });
}

std::optional<SmallVector<uint32_t>> possible_objects(const Workshop &shop, Value *object) {
  SmallVector<uint32_t> known;
  return collect_objects(shop, object, known) ? std::optional(known) : std::nullopt;
}

std::vector<Access> find_accesses(Workshop &shop) {
  Finder finder(shop);
  for (Instruction *instruction : shop.instructions()) finder.visit(*instruction);
  return std::move(finder.accesses);
}

std::vector<CallInst *> test_accesses(Workshop &shop, std::vector<Access> &accesses, Provenances &provenances) {
  IRBuilder<> &builder = shop.builder;
  std::vector<CallInst *> provable;
  for (Access &access : accesses) {
    const Provenance &from = access.provenance = provenances.of(access.pointer);
    const Site &site = shop.map.sites[access.site];
    access.vector_offset = site.vector_alignment > 1
                               ? provenances.of(cast<GetElementPtrInst>(access.pointer)->getPointerOperand()).offset
                               : from.offset;
    const bool writes = site.action == Action::Write;
    if (writes) note_write(shop, from.object);
    builder.SetInsertPoint(access.instruction);
    Value *is_bad = crosses(builder, from.offset, access.size, writes ? from.writable : from.readable);
    if (writes && site.needs_reading)
      is_bad = any(builder, is_bad, crosses(builder, from.offset, access.size, from.readable));
    for (const Provenance::Member &member : from.members)
      is_bad = any(builder, is_bad, crosses(builder, member.offset, access.size, member.size));
    if (!isa<Constant>(is_bad) && access.instruction->getFunction() == &shop.kernel)
      is_bad = shop.add_test(provable, is_bad, is_bad);
    if (site.alignment > 1)
      is_bad = any(builder, is_bad, builder.CreateIsNotNull(builder.CreateAnd(from.offset, site.alignment - 1)));
    if (site.vector_alignment > 1)
      is_bad = any(builder, is_bad,
                   builder.CreateIsNotNull(builder.CreateAnd(access.vector_offset, site.vector_alignment - 1)));
    access.is_bad = is_bad;
    access.test = access.instruction;
  }
  return provable;
}

void guard_accesses(Workshop &shop, std::vector<Access> &accesses) {
  // Last first: each split moves the rest of its block.
  for (Access &access : reverse(accesses)) {
    if (access.is_bad == shop.builder.getFalse()) continue;
    BasicBlock *head = access.instruction->getParent();
    guard(shop, access);
    access.test = head->getTerminator();
  }
}

} // namespace runnel::check
