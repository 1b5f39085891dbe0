#include "simd/transform/regions.h"

#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/transform/rematerialise.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <numeric>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Where values wait at barriers: a field of the state if they are uniform, or else one element per work-item.
struct Slot {
  BitVector occupied; ///< By region.
  std::optional<unsigned> field;
  std::optional<PrivateObject> object;
};

/// A value that is live across a barrier. Until the cut, it passes through `variable`.
struct Carried {
  BitVector live; ///< By region.
  bool uniform = false;
  Shape along_x = Shape::varying(); ///< In an aligned run of work-items. Only one that is flat is sure.
  unsigned slot = 0;
  AllocaInst *variable = nullptr;
};

class Cutter {
public:
  Cutter(Function &item, Barriers barriers, const Options &options, PrivateSpace &space)
      : item_(item), context_(item.getContext()), space_(space), starts_(std::move(barriers)) {
    const BlockOrder order(item);
    separate_counters(starts_, ShapeAnalysis(order, options));
    const ShapeAnalysis group(order, options);
    rematerialise(starts_, group);

    for (BasicBlock *block : starts_)
      find_if(*block, [](Instruction &call) { return primitive_of(call) == Primitive::Barrier; })->eraseFromParent();
    starts_.push_back(&item.getEntryBlock());
    sort(starts_, [&](BasicBlock *a, BasicBlock *b) { return order.index(a) < order.index(b); });
    if (options.is_bundle) find_loops_out_of_step(group);
    for (const auto [index, block] : enumerate(starts_)) {
      region_at_[block] = index;
      is_partial_.push_back(group.is_masked(block) || out_of_step_.contains(block));
    }
    result_.may_diverge = is_partial_.any();
    find_carried(group);
    find_shapes(order, options);
    assign_slots();
  }

  Regions cut() {
    for (auto &[value, carried] : carried_) carried.variable = DemoteRegToStack(*value);
    for (unsigned index = 0; index < starts_.size(); ++index) result_.regions.push_back(extract(index));
    item_.eraseFromParent();
    return std::move(result_);
  }

private:
  /// The groups of a bundle that pass different barriers in one trip of a loop go on to wait in different trips.
  void find_loops_out_of_step(const ShapeAnalysis &group) {
    for (const BasicBlock *barrier : starts_) {
      const Loop *loop = group.order().loops().getLoopFor(barrier);
      if (loop && group.is_masked(barrier) &&
          !(loop->isOutermost() && group.order().dominators().dominates(barrier, loop->getLoopLatch())))
        out_of_step_.insert_range(loop->getOutermostLoop()->blocks());
    }
  }

  void find_carried(const ShapeAnalysis &group) {
    for (BasicBlock *block : reverse(group.order().blocks()))
      for (Instruction &value : make_early_inc_range(reverse(*block)))
        if (isInstructionTriviallyDead(&value)) value.eraseFromParent();
    for (BasicBlock *block : group.order().blocks())
      for (Instruction &value : *block) {
        if (isa<AllocaInst>(value)) continue;
        BitVector live(starts_.size());
        for (const BasicBlock *inside : live_in_blocks(value))
          if (const unsigned region = region_at_.lookup(inside)) live.set(region);
        if (live.any()) carried_[&value] = {live, group.is_uniform(&value) && !out_of_step_.contains(block)};
      }
  }

  /// A value that is read from its slot looks varying, though it may come of `id / 32`, or be a coordinate plus the id.
  void find_shapes(const BlockOrder &order, const Options &options) {
    constexpr unsigned shortest_run = 4;
    const auto may_change_unseen = [](const Instruction &load) {
      return isa<LoadInst>(load) && !cast<LoadInst>(load).isSimple();
    };
    run_length_ = std::gcd<uint64_t>(options.multiple(0), options.target.word_lanes());
    if (run_length_ < shortest_run || result_.may_diverge || options.sub_group_size ||
        any_of(instructions(item_), may_change_unseen))
      return;
    const ShapeAnalysis runs(order, options, Layout{0, 1, run_length_}, false);
    for (auto &[value, carried] : carried_)
      if (const Type *type = value->getType(); !carried.uniform && (type->isIntOrPtrTy() || type->isFloatingPointTy()))
        carried.along_x = runs.shape(value);
  }

  /// Joins the slots of a phi and of what flows into it, so that a value that passes a region unchanged is not copied.
  void share_slots(const Carried &carried, PHINode &phi, SmallPtrSetImpl<PHINode *> &seen) {
    if (!seen.insert(&phi).second) return;
    for (Value *incoming : phi.incoming_values()) {
      const auto found = carried_.find(dyn_cast<Instruction>(incoming));
      if (found == carried_.end()) {
        if (auto *inner = dyn_cast<PHINode>(incoming)) share_slots(carried, *inner, seen);
        continue;
      }
      const unsigned from = found->second.slot, to = carried.slot;
      if (found->second.uniform || slots_[from].occupied.anyCommon(slots_[to].occupied)) continue;
      slots_[to].occupied |= slots_[from].occupied;
      for (auto &[value, other] : carried_)
        if (other.slot == from) other.slot = to;
    }
  }

  void assign_slots() {
    for (auto &[value, carried] : carried_) {
      carried.slot = slots_.size();
      slots_.push_back({carried.live});
    }
    for (auto &[value, carried] : carried_)
      if (SmallPtrSet<PHINode *, 8> seen; isa<PHINode>(value) && !carried.uniform)
        share_slots(carried, *cast<PHINode>(value), seen);

    const DataLayout &data = item_.getDataLayout();
    SmallVector<Type *> fields(starts_.size(), Type::getInt8Ty(context_));
    for (auto &[value, carried] : carried_) {
      Slot &slot = slots_[carried.slot];
      Type *type = stored_type(value->getType());
      const uint64_t size = data.getTypeAllocSize(type);
      if (carried.uniform) {
        slot.field = fields.size();
        fields.push_back(type);
      } else if (!slot.object) {
        slot.object = space_.allocate(context_, size, data.getABITypeAlign(type), size, true);
      }
    }
    result_.state = StructType::get(context_, fields);
    if (result_.may_diverge) waiting_at_.object = space_.allocate(context_, 4, Align(4), 4, true);
  }

  /// Flags are stored as wide as the values that they usually select.
  Type *stored_type(Type *type) const { return type->isIntegerTy(1) ? Type::getInt32Ty(context_) : type; }

  std::pair<Value *, MDNode *> locate(IRBuilder<> &builder, const Slot &slot, Param state) const {
    if (slot.object) return {space_.address(builder, *slot.object), slot.object->memory_class};
    Value *base = param(*builder.GetInsertBlock()->getParent(), state);
    return {builder.CreateStructGEP(result_.state, base, *slot.field),
            memory_class(context_, {state == Param::StateIn ? "state in" : "state out"})};
  }

  Value *load(IRBuilder<> &builder, const Slot &slot, Type *type) const {
    const auto [address, tag] = locate(builder, slot, Param::StateIn);
    LoadInst *value = builder.CreateLoad(stored_type(type), address);
    set_memory_class(*value, tag);
    return type->isIntegerTy(1) ? builder.CreateIsNotNull(value) : value;
  }

  Value *reload(IRBuilder<> &builder, const Carried &carried, Type *type) const {
    Value *value = load(builder, slots_[carried.slot], type);
    Module &module = *item_.getParent();
    const Shape shape = carried.along_x;
    if (shape.is_flat()) return builder.CreateCall(declare_flat(module, type), {value, builder.getInt32(run_length_)});
    if (!shape.has_stride()) return value;
    return builder.CreateCall(declare_likely(module, type),
                              {value, ConstantInt::getSigned(builder.getInt32Ty(), shape.stride)});
  }

  void store(IRBuilder<> &builder, const Slot &slot, Value *value, Region &region) const {
    const auto [address, tag] = locate(builder, slot, Param::StateOut);
    if (value->getType()->isIntegerTy(1)) value = builder.CreateSExt(value, stored_type(value->getType()));
    set_memory_class(*builder.CreateStore(value, address), tag);
    if (slot.field && !is_contained(region.written, *slot.field)) region.written.push_back(*slot.field);
  }

  SetVector<BasicBlock *> blocks_from(BasicBlock *start) const {
    SetVector<BasicBlock *> blocks;
    blocks.insert(start);
    for (size_t next = 0; next < blocks.size(); ++next)
      for (BasicBlock *successor : successors(blocks[next]))
        if (!region_at_.contains(successor)) blocks.insert(successor);
    return blocks;
  }

  /// Copies the blocks into `function`, whose entry block gets the allocas.
  void copy_blocks(const SetVector<BasicBlock *> &blocks, Function &function, ValueToValueMapTy &copies) const {
    for (Argument &argument : item_.args()) copies[&argument] = function.getArg(argument.getArgNo());
    for (BasicBlock *block : blocks) copies[block] = CloneBasicBlock(block, copies, "", &function);
    BasicBlock &entry = function.getEntryBlock();
    for (Instruction &original : item_.getEntryBlock()) {
      if (!isa<AllocaInst>(original)) continue;
      if (Value *copy = copies.lookup(&original)) cast<Instruction>(copy)->eraseFromParent();
      Instruction *array = original.clone();
      array->insertInto(&entry, entry.end());
      copies[&original] = array;
    }
    for (BasicBlock *block : blocks) {
      auto *copy = cast<BasicBlock>(copies[block]);
      for (PHINode &phi : copy->phis())
        phi.removeIncomingValueIf([&](unsigned edge) { return !blocks.contains(phi.getIncomingBlock(edge)); }, false);
      for (Instruction &instruction : *copy)
        RemapInstruction(&instruction, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
  }

  /// Ends a block that led to a barrier, or that returned (`successor` 0).
  void leave(BasicBlock &block, unsigned successor, const SetVector<BasicBlock *> &blocks, ValueToValueMapTy &copies,
             Region &region) {
    block.getTerminator()->eraseFromParent();
    IRBuilder<> builder(&block);
    for (const auto &[value, carried] : carried_)
      if (carried.live[successor] && blocks.contains(value->getParent()))
        store(builder, slots_[carried.slot], builder.CreateLoad(value->getType(), copies[carried.variable]), region);
    if (any_of(blocks, [&](const BasicBlock *from) {
          return is_partial_[region_at_.lookup(from)] || is_partial_[region_at_.lookup(from->getSingleSuccessor())];
        }))
      store(builder, waiting_at_, builder.getInt32(successor), region);
    if (successor != 0) {
      store(builder, {{}, successor}, builder.getInt8(1), region);
      region.successors.push_back(successor);
    }
    builder.CreateRetVoid();
  }

  /// Reads each carried value from its slot: once if it is flat or the region may change it, and otherwise at each use.
  void restore(IRBuilder<> &entry, unsigned index, const SetVector<BasicBlock *> &blocks, ValueToValueMapTy &copies) {
    for (const auto &[value, carried] : carried_) {
      if (!carried.live[index]) continue;
      Value *variable = copies[carried.variable];
      if (carried.along_x.is_flat() || blocks.contains(value->getParent())) {
        entry.CreateStore(reload(entry, carried, value->getType()), variable);
        continue;
      }
      for (User *user : make_early_inc_range(variable->users())) {
        IRBuilder<> builder(cast<Instruction>(user));
        user->replaceAllUsesWith(reload(builder, carried, value->getType()));
        cast<Instruction>(user)->eraseFromParent();
      }
    }
  }

  Region extract(unsigned index) {
    Region region{Function::Create(item_.getFunctionType(), Function::InternalLinkage,
                                   item_.getName() + ".region" + Twine(index), item_.getParent())};
    Function &function = *region.function;
    function.copyAttributesFrom(&item_);
    BasicBlock *entry = BasicBlock::Create(context_, "entry", &function);
    const SetVector<BasicBlock *> blocks = blocks_from(starts_[index]);
    ValueToValueMapTy copies;
    copy_blocks(blocks, function, copies);
    for (BasicBlock *block : blocks) {
      const unsigned successor = region_at_.lookup(block->getSingleSuccessor());
      if (successor != 0 || isa<ReturnInst>(block->getTerminator()))
        leave(*cast<BasicBlock>(copies[block]), successor, blocks, copies, region);
    }
    sort(region.successors);

    IRBuilder<> builder(entry);
    if (is_partial_[index]) {
      BasicBlock *resume = BasicBlock::Create(context_, "resume", &function);
      BasicBlock *elsewhere = BasicBlock::Create(context_, "elsewhere", &function);
      Value *place = load(builder, waiting_at_, builder.getInt32Ty());
      builder.CreateCondBr(builder.CreateICmpEQ(place, builder.getInt32(index)), resume, elsewhere);
      ReturnInst::Create(context_, elsewhere);
      builder.SetInsertPoint(resume);
    }
    restore(builder, index, blocks, copies);
    builder.CreateBr(cast<BasicBlock>(copies[starts_[index]]));

    SmallVector<AllocaInst *> variables;
    for (const auto &[value, carried] : carried_) variables.push_back(cast<AllocaInst>(copies[carried.variable]));
    DominatorTree dominators(function);
    PromoteMemToReg(variables, dominators);
    return region;
  }

  Function &item_;
  LLVMContext &context_;
  PrivateSpace &space_;
  std::vector<BasicBlock *> starts_;
  DenseMap<const BasicBlock *, unsigned> region_at_;
  MapVector<Instruction *, Carried> carried_;
  SmallPtrSet<const BasicBlock *, 8> out_of_step_;
  BitVector is_partial_; ///< By region: whether only some of the work-items may come to it.
  std::vector<Slot> slots_;
  Slot waiting_at_;
  unsigned run_length_ = 1;
  Regions result_;
};

} // namespace

Regions cut_at_barriers(Function &item, Barriers barriers, const Options &options, PrivateSpace &space) {
  if (barriers.empty()) return {{Region{&item}}, StructType::get(Type::getInt8Ty(item.getContext()))};
  return Cutter(item, std::move(barriers), options, space).cut();
}

} // namespace runnel::simd
