#include "simd/analysis/decisions.h"

#include "ir/helpers.h"
#include "simd/analysis/access_groups.h"
#include "simd/analysis/call_pattern.h"
#include "simd/analysis/rare_edges.h"
#include "simd/item_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace runnel::simd {
namespace {

using Access = Decisions::Access;

/// Whether each lane's value is the last one's plus a distance that is the same for all, though not a constant.
bool steps_evenly(const Value *value, const ShapeAnalysis &shapes, SmallPtrSetImpl<const Value *> &assumed) {
  if (shapes.shape(value).has_stride() || !assumed.insert(value).second) return true;
  const auto *step = dyn_cast<Instruction>(value);
  if (!step) return false;
  const auto is_flat = [&](unsigned operand) { return shapes.shape(step->getOperand(operand)).is_flat(); };
  const auto *bitwise = dyn_cast<PossiblyDisjointInst>(step);
  const auto *phi = dyn_cast<PHINode>(step);
  const bool is_linear = isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, AddrSpaceCastInst>(step) ||
                         step->getOpcode() == Instruction::Add || step->getOpcode() == Instruction::Sub ||
                         (step->getOpcode() == Instruction::Mul && (is_flat(0) || is_flat(1))) ||
                         (step->getOpcode() == Instruction::Shl && is_flat(1)) || (bitwise && bitwise->isDisjoint()) ||
                         (phi && shapes.order().loops().isLoopHeader(phi->getParent()));
  return is_linear && all_of(step->operands(), [&](const Value *part) { return steps_evenly(part, shapes, assumed); });
}

Access::Pattern pattern_of(const AccessGroup &group, const ShapeAnalysis &shapes) {
  switch (group.kind) {
  case AccessGroup::Flat: return Access::Uniform;
  case AccessGroup::Contiguous: return Access::Contiguous;
  case AccessGroup::Interleaved: return Access::Interleaved;
  case AccessGroup::Patterned:
  case AccessGroup::Window:
  case AccessGroup::Table: return Access::Table;
  default: break;
  }
  const Value *address = getLoadStorePointerOperand(&group.anchor_access());
  if (const Shape shape = shapes.shape(address); shape.has_stride())
    return shape.stride ? Access::Strided : Access::Gathered;
  SmallPtrSet<const Value *, 16> assumed;
  return steps_evenly(address, shapes, assumed) ? Access::Strided : Access::Gathered;
}

const Value *address_of(const Instruction &access) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(0) : getLoadStorePointerOperand(&access);
}

void note_access(std::vector<Access> &notes, const Instruction &access, Access::Pattern pattern,
                 const ShapeAnalysis &shapes, bool fills_records = false) {
  const Value *address = address_of(access), *object = getUnderlyingObject(address);
  const Shape shape = shapes.shape(address);
  Decisions::Place place = Decisions::Place::of(access);
  const bool is_private = object->getType()->getPointerAddressSpace() == 0;
  // Accesses on several lines may have been merged into one, which has none.
  if (const auto *step = dyn_cast<Instruction>(address); step && !place.line && !is_private)
    place = Decisions::Place::of(*step);
  const Function &item = *access.getFunction();
  if (!place.line || object == param(item, Param::StateIn) || object == param(item, Param::StateOut)) return;
  notes.push_back({place, !isa<LoadInst>(access), object->getType()->getPointerAddressSpace(), pattern,
                   shape.has_stride() ? shape.stride : 0, shape.kind == Shape::Likely && shape.stride != 0,
                   fills_records});
}

using Patterns = DenseMap<const Function *, SmallVector<CallPattern, 1>>;

/// As in widening, a helper gets only a few exact forms, and then one that serves all other calls.
void add_pattern(SmallVectorImpl<CallPattern> &known, const CallPattern &pattern) {
  constexpr size_t most_exact = 4;
  if (is_contained(known, pattern)) return;
  if (known.size() <= most_exact)
    known.push_back(pattern);
  else
    known.back() = known.back().joined_with(pattern);
}

void note_function(Decisions &decisions, const ShapeAnalysis &shapes, Patterns &patterns, bool stays_scalar) {
  const BlockOrder &order = shapes.order();
  for (BasicBlock *block : order.blocks()) {
    const auto groups = group_accesses(*block, shapes);
    for (const Instruction &instruction : *block) {
      if (!stays_scalar)
        decisions.in_lanes[Decisions::Place::of(instruction)] |=
            shapes.is_masked(block) && !is_rarely_reached(*block, order.dominators());
      if (const Function *helper = ir::helper_called_by(instruction))
        add_pattern(patterns[helper], CallPattern::of(cast<CallInst>(instruction), shapes));
      const Value *address = address_of(instruction);
      if (const auto found = groups.find(&instruction); found != groups.end()) {
        const AccessGroup &group = found->second;
        for (const Instruction *member : group.members)
          if (member)
            note_access(decisions.accesses, *member, pattern_of(group, shapes), shapes,
                        group.member_count() == group.record_length);
      } else if (address && instruction.isAtomic()) {
        note_access(decisions.accesses, instruction, Access::Atomic, shapes);
      } else if (address && (shapes.is_uniform(address) || !is_plain_access(instruction))) {
        note_access(decisions.accesses, instruction, shapes.is_uniform(address) ? Access::Uniform : Access::Gathered,
                    shapes);
      } else if (const auto *choice = dyn_cast<SelectInst>(&instruction)) {
        decisions.branches.push_back(
            {Decisions::Place::of(instruction), !shapes.is_uniform(choice->getCondition()), true});
      }
    }
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    const auto *test = dyn_cast<Instruction>(branch->getCondition());
    if (test && primitive_of(*test) == Primitive::All) continue;
    const Loop *loop = order.loops().getLoopFor(block);
    decisions.branches.push_back({Decisions::Place::of(!branch->getDebugLoc() && test ? *test : *branch),
                                  shapes.branch_diverges(block), false, loop && loop->isLoopExiting(block)});
  }
}

} // namespace

Decisions::Place Decisions::Place::of(const Instruction &instruction) {
  const DILocation *place = instruction.getDebugLoc();
  if (!place) return {};
  SmallString<128> file = place->getFilename();
  sys::path::make_absolute(place->getDirectory(), file);
  return {std::string(file), place->getLine(), place->getColumn()};
}

void Decisions::note_lanes(const BlockOrder &order, const Options &options, const Layout &layout, bool stays_scalar) {
  Patterns patterns;
  note_function(*this, ShapeAnalysis(order, options, layout, false), patterns, stays_scalar);
  const Layout part{layout.column_dimension, layout.row_dimension, layout.lanes};
  const SmallVector<Function *> helpers = ir::helpers_of(*order.blocks().front()->getParent());
  for (Function *helper : reverse(helpers))
    for (const CallPattern &pattern : patterns.lookup(helper))
      note_function(*this, ShapeAnalysis(BlockOrder(*helper), options, part, pattern), patterns, stays_scalar);
}

} // namespace runnel::simd
