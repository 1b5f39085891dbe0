#include "instrument/screen/cells.h"

#include "instrument/rules.h"
#include "instrument/screen/steps.h"
#include "protocol/image_descriptor.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::check {
namespace {

/// A larger access takes a loop.
constexpr uint64_t most_cells_at_once = 16;

class Cells {
public:
  Cells(Workshop &shop, const ScreenDraft &draft) : shop_(shop), builder_(shop.builder), draft_(draft), steps_(shop) {}

  void run() {
    for (const auto &[object, about] : draft_.objects)
      if (is_local(object) && about.has_stamps) add_local_stamps(object, about.granule);
    for (const Touch &touch : draft_.touches) visit(touch);
    for (CallInst *write : draft_.image_writes) visit_image_write(*write);
    for (Instruction *instruction : shop_.instructions())
      if (CallInst *hook = as_hook(instruction, rule_hook)) count_broken_rule(*hook);
    for (const auto &[key, tally] : tallies_) hand_in(*key.first, key.second, tally);
    steps_.lower();
  }

private:
  /// The cells of one access.
  struct Span {
    uint32_t object;
    Value *first;
    uint64_t count;
  };

  bool is_local(uint32_t object) const { return shop_.map.objects[object].space == AddressSpace::Local; }
  Value *word(uint32_t value) const { return builder_.getInt32(value); }
  Value *as_word(Value *value) const { return builder_.CreateZExtOrTrunc(value, builder_.getInt32Ty()); }

  Value *plane(uint32_t object, Plane which) const {
    if (Value *own = local_stamps_.lookup(object)) return own;
    return shop_.kernel.getArg(draft_.plan.arguments.size() + (object - 1) * plane_count +
                               static_cast<unsigned>(which));
  }

  void add_local_stamps(uint32_t object, unsigned granule) {
    const ObjectInfo &about = shop_.map.objects[object];
    if (about.role == ObjectInfo::Role::Variable) {
      local_stamps_[object] = steps_.create_words(divideCeil(about.size, granule));
      return;
    }
    shop_.go_to_entry();
    Value *size = shop_.load_field(shop_.record(object), offsetof(ObjectRecord, readable));
    steps_.clear_words(plane(object, Plane::Stamps), builder_.CreateLShr(size, Log2_32(granule)));
  }

  Value *address(Type *type, Value *base, const Span &span, unsigned index) const {
    return builder_.CreateGEP(type, builder_.CreateGEP(type, base, span.first), builder_.getInt64(index));
  }
  /// All together, so that the vectoriser takes them as one record.
  SmallVector<Value *> load(Type *type, Value *base, const Span &span) const {
    SmallVector<Value *> cells;
    for (unsigned index = 0; index < span.count; ++index)
      cells.push_back(builder_.CreateLoad(type, address(type, base, span, index)));
    return cells;
  }
  void store(ArrayRef<Value *> cells, Value *base, const Span &span) const {
    for (const auto [index, cell] : enumerate(cells))
      builder_.CreateStore(cell, address(cell->getType(), base, span, index));
  }
  void fill(Value *cell, Value *base, const Span &span) const {
    store(SmallVector<Value *>(span.count, cell), base, span);
  }

  void visit(const Touch &touch) {
    const Access &access = *touch.access;
    const ScreenedArgument &about = draft_.objects.at(touch.object);
    builder_.SetInsertPoint(access.instruction);
    const ConditionalCode in_object(shop_,
                                    builder_.CreateICmpEQ(access.provenance.object, builder_.getInt64(touch.named)));
    Span span{touch.object, builder_.CreateAShr(access.provenance.offset, Log2_32(about.granule)),
              cast<ConstantInt>(access.size)->getZExtValue() / about.granule};
    if (span.count > most_cells_at_once) {
      const uint64_t step = MinAlign(span.count, most_cells_at_once / 2);
      const auto [body, trip] =
          SplitBlockAndInsertSimpleForLoop(builder_.getInt64(span.count / step), builder_.GetInsertPoint());
      builder_.SetInsertPoint(body);
      span = {span.object, builder_.CreateAdd(span.first, builder_.CreateMul(trip, builder_.getInt64(step))), step};
    }
    visit_cells(touch, about, span);
  }

  void visit_cells(const Touch &touch, const ScreenedArgument &about, const Span &span) {
    const bool sets = touch.kind == cell::Exclusive || touch.kind == cell::SameValue;
    if (is_local(touch.object)) {
      if (about.has_stamps) visit_local(touch, span, sets);
      return;
    }
    follow_unset(span, sets);
    if (about.ledger == Ledger::None || touch.is_covered) return;
    Value *has_owners = about.ledger == Ledger::Owners ? builder_.getTrue() : is_switched_on(shop_, Rewrites);
    if (about.ledger == Ledger::Once) {
      const ConditionalCode without_owners(shop_, builder_.CreateNot(has_owners));
      write_once(span);
    }
    const ConditionalCode with_owners(shop_, has_owners);
    Value *takes_words = about.granule > 1 ? builder_.getTrue() : is_switched_on(shop_, ManyOwners);
    if (about.granule == 1) {
      const ConditionalCode in_halves(shop_, builder_.CreateNot(takes_words));
      claim(span, touch.kind, builder_.getInt16Ty());
    }
    {
      const ConditionalCode in_words(shop_, takes_words);
      claim(span, touch.kind, builder_.getInt32Ty());
    }
    if (!about.has_stamps || !touch.has_rivals) return;
    const ConditionalCode with_peers(shop_, is_switched_on(shop_, HasPeers));
    stamp(touch, span);
  }

  void visit_local(const Touch &touch, const Span &span, bool sets) {
    Value *stamps = plane(span.object, Plane::Stamps);
    if (shop_.checks.uninit && !sets)
      for (Value *seen : load(builder_.getInt32Ty(), stamps, span)) shop_.doubt(builder_.CreateIsNull(seen));
    Value *is_stamped = touch.has_rivals ? is_switched_on(shop_, HasPeers) : builder_.getFalse();
    if (sets) {
      const ConditionalCode unstamped(shop_, builder_.CreateNot(is_stamped));
      fill(word(touch.kind), stamps, span);
    }
    if (!touch.has_rivals) return;
    const ConditionalCode stamped(shop_, is_stamped);
    stamp(touch, span);
  }

  void visit_image_write(CallInst &write) {
    builder_.SetInsertPoint(&write);
    auto *image = cast<Argument>(write.getArgOperand(0));
    Value *at = write.getArgOperand(1), *texel = word(0), *is_outside = builder_.getFalse();
    const auto *vector = dyn_cast<FixedVectorType>(at->getType());
    const auto field = [&](size_t offset) { return as_word(shop_.image_field(image, offset)); };
    for (unsigned axis = 0; axis < (vector ? std::min(vector->getNumElements(), 3U) : 1); ++axis) {
      Value *along = vector ? builder_.CreateExtractElement(at, axis) : at;
      Value *size = field(offsetof(ImageDescriptor, size) + axis * sizeof(uint64_t));
      is_outside = builder_.CreateOr(builder_.CreateICmpUGE(along, size), is_outside);
      if (axis > 0)
        along = builder_.CreateMul(
            along, field(axis == 1 ? offsetof(ImageDescriptor, row_pitch) : offsetof(ImageDescriptor, slice_pitch)));
      texel = builder_.CreateAdd(along, texel);
    }
    shop_.doubt(is_outside);
    const ConditionalCode inside(shop_, builder_.CreateNot(is_outside));
    const Span span{image->getArgNo() + 1, builder_.CreateSExt(texel, builder_.getInt64Ty()), 1};
    follow_unset(span, true);
    if (draft_.objects.at(span.object).ledger != Ledger::None) write_once(span);
  }

  void follow_unset(const Span &span, bool sets) {
    if (!shop_.checks.uninit) return;
    const ConditionalCode if_any(shop_, is_switched_on(shop_, FirstUnset + span.object - 1));
    Value *unset = plane(span.object, Plane::Unset);
    if (sets) return fill(builder_.getInt8(0), unset, span);
    for (Value *seen : load(builder_.getInt8Ty(), unset, span)) shop_.doubt(builder_.CreateIsNotNull(seen));
  }

  /// The state of a cell that holds `held`, after an access. Doubts the launch if that may race.
  Value *advance(Value *held, Value *is_anothers, cell::State kind) {
    Value *shares = builder_.CreateAnd(builder_.CreateIsNotNull(held), is_anothers);
    Value *state = builder_.CreateOr({held, word(kind), builder_.CreateSelect(shares, word(cell::Shared), word(0))});
    Value *races = builder_.CreateICmpSGT(state, word(cell::Exclusive));
    if (kind != cell::Exclusive)
      races = builder_.CreateAnd(races, builder_.CreateICmpNE(state, word(cell::Shared | kind)));
    shop_.doubt(races);
    return kind == cell::Exclusive ? word(kind) : state;
  }

  Value *differs_above(Value *a, Value *b, Value *bits) const {
    return builder_.CreateIsNotNull(builder_.CreateLShr(builder_.CreateXor(a, b), bits));
  }

  Value *make_stamp(Value *phase, Value *item) const {
    return builder_.CreateShl(builder_.CreateOr(builder_.CreateShl(phase, cell::item_bits), item), cell::state_bits);
  }

  /// A barrier ends the phase of a work-item's stamp, and only a wait that of an async copy's.
  void stamp(const Touch &touch, const Span &span) {
    const bool is_of_copy = shop_.map.sites[touch.access->site].is_of_copy;
    const cell::State kind = is_of_copy ? cell::Exclusive : touch.kind;
    Type *type = builder_.getInt32Ty();
    Value *stamps = plane(span.object, Plane::Stamps);
    Value *item = make_stamp(steps_.phase(is_local(span.object)), as_word(shop_.local_item()));
    Value *copier = draft_.objects.at(span.object).is_copied ? make_stamp(steps_.waits(), word(cell::copier)) : nullptr;
    Value *me = is_of_copy ? copier : item;
    SmallVector<Value *> cells = load(type, opaque(shop_, stamps, 0), span);
    for (Value *&seen : cells) {
      Value *now = item;
      if (Value *all = word(cell::copier << cell::state_bits); copier)
        now = builder_.CreateSelect(builder_.CreateICmpEQ(builder_.CreateAnd(seen, all), all), copier, item);
      Value *is_stale = differs_above(seen, now, word(cell::item_bits + cell::state_bits));
      Value *held = builder_.CreateSelect(is_stale, word(0), builder_.CreateAnd(seen, cell::state_mask));
      seen = builder_.CreateOr(me, advance(held, differs_above(seen, me, word(cell::state_bits)), kind));
    }
    store(cells, stamps, span);
    const SmallVector<Value *> kept = load(type, opaque(shop_, stamps, 1), span);
    for (unsigned index = 0; index < span.count; ++index) {
      Value *is_lost = builder_.CreateICmpNE(kept[index], cells[index]);
      if (kind == cell::Exclusive) {
        shop_.doubt(is_lost);
        continue;
      }
      const ConditionalCode if_lost(shop_, is_lost);
      builder_.CreateStore(builder_.CreateOr(cells[index], cell::Shared),
                           address(type, opaque(shop_, stamps, 2), span, index));
    }
  }

  void count_broken_rule(CallInst &hook) {
    const std::vector<uint32_t> &counted = shop_.screen->counted_rules;
    const uint32_t number = shop_.map.sites[constant_operand(hook, 1)].rule.number;
    builder_.SetInsertPoint(&hook);
    shop_.doubt(builder_.CreateIsNotNull(hook.getArgOperand(hook.arg_size() - 1)));
    add_to_tally(word(1), 1 + (find(counted, number) - counted.begin()));
    hook.eraseFromParent();
  }

  void add_to_tally(Value *amount, unsigned which = 0) {
    Value *&tally = tallies_[{&shop_.current_function(), which}];
    if (!tally) tally = shop_.create_variable(shop_.current_function(), builder_.getInt64(0));
    Type *type = builder_.getInt64Ty();
    builder_.CreateStore(builder_.CreateAdd(builder_.CreateLoad(type, tally), builder_.CreateZExt(amount, type)),
                         tally);
  }

  void hand_in(Function &function, unsigned which, Value *tally) {
    for (ReturnInst *exit : returns_of(function)) {
      builder_.SetInsertPoint(exit);
      CallInst *threads = shop_.call_hook("tallies", builder_.getPtrTy(AddressSpace::Global), {});
      threads->getCalledFunction()->setDoesNotAccessMemory();
      threads->getCalledFunction()->setWillReturn();
      threads->getCalledFunction()->setSpeculatable();
      builder_.CreateAtomicRMW(AtomicRMWInst::Add, builder_.CreateConstGEP1_32(builder_.getInt64Ty(), threads, which),
                               builder_.CreateLoad(builder_.getInt64Ty(), tally), Align(8), AtomicOrdering::Monotonic,
                               SyncScope::SingleThread);
    }
  }

  void write_once(const Span &span) {
    fill(builder_.getInt8(1), plane(span.object, Plane::Ledger), span);
    add_to_tally(word(span.count));
  }

  /// It names the work-item even where groups are owners, so that just one lane finds its own claim in a cell.
  struct Claimant {
    Value *me, *bits_below_owner;
  };
  Claimant claimant() {
    if (!draft_.plan.owners_are_groups)
      return {builder_.CreateShl(as_word(shop_.global_item()), cell::state_bits), word(cell::state_bits)};
    Value *group = word(0), *item_bits = as_word(shop_.screen_field(offsetof(ScreenRecord, item_bits)));
    for (const unsigned dimension : {2, 1, 0}) {
      const auto query = [&](StringRef name) {
        return as_word(shop_.call_work_item_function(name, {word(dimension)}));
      };
      group = builder_.CreateMul(group, query("_Z14get_num_groupsj"));
      group = builder_.CreateAdd(group, query("_Z12get_group_idj"));
    }
    group = builder_.CreateShl(group, item_bits);
    return {builder_.CreateShl(builder_.CreateAdd(group, as_word(shop_.local_item())), cell::state_bits),
            builder_.CreateAdd(item_bits, word(cell::state_bits))};
  }

  void claim(const Span &span, cell::State kind, Type *type) {
    const Claimant who = claimant();
    Value *ledger = plane(span.object, Plane::Ledger);
    SmallVector<Value *> cells = load(type, ledger, span);
    for (Value *&seen : cells) seen = as_word(seen);
    if (kind != cell::Exclusive) {
      for (const auto [index, seen] : enumerate(cells)) claim_share(span, index, seen, who, kind, type, true);
      return;
    }
    Value *gain = word(0);
    for (Value *seen : cells) {
      Value *held = builder_.CreateAnd(seen, cell::state_mask);
      Value *state = advance(held, differs_above(seen, who.me, who.bits_below_owner), kind);
      gain = builder_.CreateAdd(builder_.CreateSub(state, held), gain);
    }
    fill(builder_.CreateTrunc(builder_.CreateOr(who.me, kind), type), ledger, span);
    add_to_tally(gain);
  }

  /// Lanes may rightly claim a share of one cell at once. Those whose claim is lost take it back, and try once more.
  void claim_share(const Span &span, unsigned index, Value *seen, const Claimant &who, cell::State kind, Type *type,
                   bool is_first) {
    Value *ledger = plane(span.object, Plane::Ledger), *held = builder_.CreateAnd(seen, cell::state_mask);
    Value *state = advance(held, differs_above(seen, who.me, who.bits_below_owner), kind);
    const ConditionalCode if_changed(shop_, builder_.CreateICmpNE(state, held));
    Value *claimed = builder_.CreateOr(who.me, state);
    builder_.CreateStore(builder_.CreateTrunc(claimed, type), address(type, ledger, span, index));
    Value *kept = as_word(builder_.CreateLoad(type, address(type, opaque(shop_, ledger, 1), span, index)));
    Value *is_lost = builder_.CreateAnd(builder_.CreateICmpNE(kept, claimed),
                                        builder_.CreateICmpEQ(builder_.CreateAnd(kept, cell::state_mask), state));
    add_to_tally(builder_.CreateSelect(is_lost, word(0), builder_.CreateSub(state, held)));
    if (!is_first) return;
    const ConditionalCode if_lost(shop_, is_lost);
    claim_share(span, index, kept, who, kind, type, false);
  }

  Workshop &shop_;
  IRBuilder<> &builder_;
  const ScreenDraft &draft_;
  ScreenSteps steps_;
  DenseMap<uint32_t, Value *> local_stamps_;
  MapVector<std::pair<Function *, unsigned>, Value *> tallies_;
};

} // namespace

void keep_cells(Workshop &shop, const ScreenDraft &draft) { Cells(shop, draft).run(); }

} // namespace runnel::check
