#include "instrument/screen/plan.h"

#include "ir/helpers.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::check {
namespace {

constexpr uint64_t largest_granule = 64;
/// The shadow of a private struct is tested word by word.
constexpr uint64_t largest_copy_out = 4096;

bool is_same_value(Value *a, Value *b, unsigned depth = 0) {
  constexpr unsigned deepest = 8;
  auto *first = dyn_cast<Instruction>(a), *second = dyn_cast<Instruction>(b);
  if (a == b || !first || !second || depth == deepest) return a == b;
  const bool is_pure = isa<BinaryOperator, CastInst, GetElementPtrInst>(a) || as_marker(a, Marker::Member) ||
                       builtin_name(*a).starts_with("get_");
  return is_pure && first->isSameOperationAs(second) &&
         all_of(zip(first->operands(), second->operands()),
                [&](const auto &pair) { return is_same_value(std::get<0>(pair), std::get<1>(pair), depth + 1); });
}

/// The operation, if any number of such atomics leave the same value in any order. Otherwise empty.
StringRef commuting_operation(const Instruction &atomic) {
  StringRef name = builtin_name(atomic);
  if (!atomic.use_empty() || !atomic.getType()->isIntegerTy()) return {};
  name.consume_back("_explicit");
  name = name.rsplit('_').second;
  if (name == "add" || name == "sub" || name == "inc" || name == "dec") return "add";
  // The symbol tells signed from unsigned.
  if (name == "min" || name == "max") return cast<CallInst>(atomic).getCalledFunction()->getName();
  return name == "and" || name == "or" || name == "xor" ? name : StringRef();
}

class Planner {
public:
  Planner(Workshop &shop, const compiler::KernelInfo &info) : shop_(shop), info_(info) {}

  ScreenDraft run(const std::vector<Access> &accesses) {
    for (const Access &access : accesses)
      for (const uint32_t object : objects_in_reach(access)) add_touch(access, object);
    for (Instruction *instruction : shop_.instructions()) visit(*instruction);
    if (plan_.is_serial && info_.uses_sub_groups) plan_.obstacle = "its sub-groups may wait for each other";
    // The screen's barrier at each copy would change the order of the work-items.
    if (plan_.is_serial && plan_.has_async_copies) plan_.obstacle = "it has async copies, and depends on an order";
    if (!plan_.obstacle.empty()) return std::move(draft_);

    find_covered_reads();
    for (const bool local : {false, true}) find_rivals(local);
    for (auto &[object, about] : draft_.objects) choose_planes(object, about);
    draft_.may_wait = plan_.is_serial;
    for (const auto &[object, about] : draft_.objects) draft_.may_wait |= about.is_read && about.is_written;
    plan_.arguments.resize(info_.arguments.size());
    for (const auto &[object, about] : draft_.objects)
      if (object <= plan_.arguments.size()) plan_.arguments[object - 1] = about;
    return std::move(draft_);
  }

private:
  static uint64_t size_of(const Touch &touch) { return cast<ConstantInt>(touch.access->size)->getZExtValue(); }
  bool is_local(uint32_t object) const { return shop_.map.objects[object].space == AddressSpace::Local; }

  bool is_shared(uint32_t object) const {
    const ObjectInfo &about = shop_.map.objects[object];
    if (about.role == ObjectInfo::Role::Argument)
      return is_contained({compiler::ArgumentKind::Buffer, compiler::ArgumentKind::Local},
                          info_.arguments[object - 1].kind);
    return about.role == ObjectInfo::Role::Variable &&
           (about.space == AddressSpace::Local || about.space == AddressSpace::Global);
  }

  SmallVector<uint32_t> objects_in_reach(const Access &access) const {
    SmallVector<uint32_t> objects;
    if (const auto known = possible_objects(shop_, access.provenance.object)) {
      objects = *known;
    } else if (access.pointer->getType()->getPointerAddressSpace() != AddressSpace::Private) {
      append_range(objects, seq<uint32_t>(shop_.map.objects.size()));
    }
    erase_if(objects, [&](uint32_t object) { return !is_shared(object); });
    return objects;
  }

  /// Whether all work-items that come here leave the same bytes, as do those at the object's other such stores.
  bool stores_the_one_value(const Access &access, uint32_t object) {
    auto *store = dyn_cast<StoreInst>(access.instruction);
    if (!store || shop_.checks.same_value) return false;
    Value *value = store->getValueOperand();
    const bool is_fixed = isa<ConstantInt, ConstantFP, ConstantAggregateZero, ConstantDataVector>(value) ||
                          (isa<Argument>(value) && cast<Argument>(value)->getParent() == &shop_.kernel);
    return is_fixed && cast<ConstantInt>(access.size)->equalsInt(shop_.map.sites[access.site].alignment) &&
           one_value_.try_emplace(object, value).first->second == value;
  }

  void add_touch(const Access &access, uint32_t named) {
    const uint32_t object = named <= info_.arguments.size() ? shop_.screen->home_of(named - 1) + 1 : named;
    const Site &site = shop_.map.sites[access.site];
    const bool writes = site.action == Site::Action::Write;
    const auto *size = dyn_cast<ConstantInt>(access.size);
    plan_.is_serial |= access.instruction->isVolatile() && !writes;
    if (site.is_atomic) {
      const std::pair operation(commuting_operation(*access.instruction), access.instruction->getType());
      plan_.is_serial |=
          operation.first.empty() || operations_.try_emplace(object, operation).first->second != operation;
    }
    if (!is_local(object) && shop_.map.objects[object].role == ObjectInfo::Role::Variable) {
      if (writes) plan_.obstacle = "it writes a variable of the program";
      return;
    }
    if (site.is_group_wide && !is_local(object)) plan_.obstacle = "a global atomic has the scope of a group";
    if (!size) plan_.obstacle = "it copies a block of unknown size";
    if (!size || size->isZero()) return;
    if (writes && size->getZExtValue() > largest_copy_out) plan_.obstacle = "it copies a very large struct";

    ScreenedArgument &about = draft_.objects[object];
    about.granule = MinAlign(MinAlign(about.granule, largest_granule), MinAlign(size->getZExtValue(), site.alignment));
    about.is_read |= !writes || site.is_atomic;
    about.is_written |= writes;
    about.is_copied |= site.is_of_copy;
    draft_.touches.push_back({&access, named, object,
                              site.is_atomic || site.is_guess        ? cell::Atomic
                              : !writes                              ? cell::Read
                              : stores_the_one_value(access, object) ? cell::SameValue
                                                                     : cell::Exclusive});
  }

  void visit(Instruction &instruction) {
    if (as_hook(&instruction, "copy")) plan_.has_async_copies = plan_.owners_are_groups = true;
    if (const CallInst *wait = as_hook(&instruction, "wait")) {
      const auto *count = dyn_cast<ConstantInt>(wait->getArgOperand(3));
      if (!count || count->getZExtValue() > most_awaited_events) plan_.obstacle = "it may wait for many events";
      plan_.has_async_copies = true;
    }
    if (CallInst *step = as_hook(&instruction, "arrive")) {
      steps_.push_back(step);
      plan_.owners_are_groups |= may_fence(shop_, *step, false);
    }
    const StringRef name = builtin_name(instruction);
    const bool writes = name.starts_with("write_image");
    if (!writes && !name.starts_with("read_image")) return;
    const auto *image = dyn_cast<Argument>(instruction.getOperand(0));
    if (!image || image->getParent() != &shop_.kernel) {
      plan_.obstacle = "it chooses among images";
      return;
    }
    ScreenedArgument &about = draft_.objects[image->getArgNo() + 1];
    about.is_image = true;
    (writes ? about.is_written : about.is_read) = true;
    if (about.is_read && about.is_written) plan_.obstacle = "it reads an image that it writes";
    if (writes) draft_.image_writes.push_back(cast<CallInst>(&instruction));
  }

  void find_covered_reads() {
    DenseMap<const Instruction *, const Touch *> writes;
    for (const Touch &touch : draft_.touches)
      if (touch.kind == cell::Exclusive && isa<ConstantInt>(touch.access->provenance.object))
        writes[touch.access->instruction] = &touch;
    for (Touch &read : draft_.touches) {
      if (read.kind != cell::Read || draft_.objects.at(read.object).is_copied) continue;
      for (Instruction *next = read.access->instruction; next && !read.is_covered && !as_hook(next, "arrive");
           next = next->getNextNode())
        if (const Touch *write = writes.lookup(next); write && write->object == read.object)
          read.is_covered =
              size_of(*write) == size_of(read) && is_same_value(write->access->pointer, read.access->pointer);
    }
  }

  /// For each instruction, a bit for each barrier that can be the last one before it, and one for the kernel's start.
  DenseMap<const Instruction *, SmallBitVector> find_last_barriers(bool local) const {
    SmallVector<Instruction *> starts{&shop_.kernel.getEntryBlock().front()};
    for (CallInst *step : steps_)
      if (must_fence(shop_, *step, local)) starts.push_back(step->getNextNode());
    DenseMap<const Instruction *, SmallBitVector> last;
    for (const Touch &touch : draft_.touches)
      last[touch.access->instruction].resize(starts.size(), touch.access->instruction->getFunction() != &shop_.kernel);
    for (const auto [number, start] : enumerate(starts)) {
      SmallPtrSet<BasicBlock *, 16> seen;
      for (SmallVector<Instruction *> pending{start}; !pending.empty();)
        for (Instruction *at = pending.pop_back_val(); at; at = at->getNextNode()) {
          if (const CallInst *step = as_hook(at, "arrive"); step && must_fence(shop_, *step, local)) break;
          if (const auto found = last.find(at); found != last.end()) found->second.set(number);
          if (!at->isTerminator()) continue;
          for (BasicBlock *next : successors(at))
            if (seen.insert(next).second) pending.push_back(&next->front());
        }
    }
    return last;
  }

  void find_rivals(bool local) {
    const auto last = find_last_barriers(local);
    std::map<std::pair<uint32_t, cell::State>, SmallBitVector> used;
    const auto counts = [&](const Touch &touch) { return is_local(touch.object) == local && !touch.is_covered; };
    for (const Touch &touch : make_filter_range(draft_.touches, counts))
      used[{touch.object, touch.kind}] |= last.at(touch.access->instruction);
    for (Touch &touch : make_filter_range(draft_.touches, counts)) {
      touch.has_rivals = draft_.objects.at(touch.object).is_copied; // A copy goes on past barriers.
      for (const cell::State kind : {cell::Read, cell::Atomic, cell::SameValue, cell::Exclusive})
        if (kind != touch.kind || kind == cell::Exclusive)
          touch.has_rivals |= used[{touch.object, kind}].anyCommon(last.at(touch.access->instruction));
    }
  }

  /// Also where races are not to be reported, as one would make the other reports depend on the order of the threads.
  void choose_planes(uint32_t object, ScreenedArgument &about) const {
    unsigned kinds = about.is_image ? cell::Exclusive : 0;
    bool only_writes = true, has_rivals = false;
    for (const Touch &touch : draft_.touches) {
      if (touch.object != object || touch.is_covered) continue;
      kinds |= touch.kind;
      only_writes &= touch.kind == cell::Exclusive || touch.kind == cell::SameValue;
      has_rivals |= touch.has_rivals;
    }
    if (is_local(object)) {
      about.has_stamps = has_rivals || (shop_.checks.uninit && about.is_read);
    } else if (about.is_written && !isPowerOf2_32(kinds)) {
      about.ledger = only_writes ? Ledger::Once : Ledger::Owners;
      about.has_stamps = has_rivals && plan_.owners_are_groups;
    }
  }

  Workshop &shop_;
  const compiler::KernelInfo &info_;
  ScreenDraft draft_;
  ScreenPlan &plan_ = draft_.plan;
  SmallVector<CallInst *> steps_;
  DenseMap<uint32_t, Value *> one_value_;
  DenseMap<uint32_t, std::pair<StringRef, Type *>> operations_;
};

} // namespace

uint64_t fence_bits(bool local) { return local ? LocalFence : GlobalFence | ImageFence; }

bool may_fence(const Workshop &shop, const CallInst &step, bool local) {
  return shop.map.sites[constant_operand(step, 1)].action == Site::Action::Barrier &&
         (!isa<ConstantInt>(step.getArgOperand(3)) || constant_operand(step, 3) & fence_bits(local));
}

bool must_fence(const Workshop &shop, const CallInst &step, bool local) {
  return isa<ConstantInt>(step.getArgOperand(3)) && may_fence(shop, step, local);
}

ScreenDraft plan_screen(Workshop &shop, const compiler::KernelInfo &info, const std::vector<Access> &accesses) {
  return Planner(shop, info).run(accesses);
}

} // namespace runnel::check
