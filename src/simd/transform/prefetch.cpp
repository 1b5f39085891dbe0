#include "simd/transform/prefetch.h"

#include "ir/trip_counts.h"
#include "simd/analysis/address_form.h"
#include "simd/analysis/loop_steps.h"
#include "simd/memory_class.h"
#include "simd/pages.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr int64_t far_bytes = 1024;
/// A loop of no more trips is over before a fetch arrives, so it counts as part of one trip of the loop around it.
constexpr unsigned most_short_trips = 32;
constexpr size_t most_walks = 512, most_fetches_along_few_rows = 128;
constexpr unsigned most_followed_streams = 12;
/// About as many as run while a line comes from the shared cache.
constexpr double instructions_ahead = 400;
constexpr int64_t fewest_bytes_ahead = 4 * line_bytes;

/// Accesses to the same lines of a buffer, which move on by a fixed step in each trip of a loop.
struct Walk {
  Instruction *access;
  Value *address;
  AddressForm form;
  int64_t bytes;
  int64_t step;
  unsigned rows = 1;     ///< How many places far apart the short loops take it to.
  int64_t run_bytes = 0; ///< How much of each row they cover.

  bool leaps() const { return std::abs(step) >= far_bytes && std::abs(step) > 2 * run_bytes; }
  bool is_within(int64_t distance, const Walk &other) const {
    return form.terms == other.form.terms &&
           std::abs(static_cast<int64_t>(form.constant - other.form.constant)) < distance;
  }
};

/// The address and the type of a plain or masked access, or nulls.
std::pair<Value *, Type *> accessed(Instruction &instruction) {
  if (isa<LoadInst, StoreInst>(instruction))
    return {getLoadStorePointerOperand(&instruction), getLoadStoreType(&instruction)};
  auto *call = dyn_cast<IntrinsicInst>(&instruction);
  if (call && call->getIntrinsicID() == Intrinsic::masked_load) return {call->getArgOperand(0), call->getType()};
  if (call && call->getIntrinsicID() == Intrinsic::masked_store)
    return {call->getArgOperand(1), call->getArgOperand(0)->getType()};
  return {};
}

class Prefetcher {
public:
  Prefetcher(Function &function, uint64_t items, bool spares_streams)
      : trips_(function), items_(items), spares_streams_(spares_streams) {}

  bool run() {
    for (const Loop *loop : trips_.loops.getLoopsInPreorder())
      if (!short_trips(*loop)) fetch_ahead(*loop);
    return has_streams_;
  }

private:
  /// Zero for a long loop.
  unsigned short_trips(const Loop &loop) {
    const unsigned trips = trips_.evolution.getSmallConstantMaxTripCount(&loop);
    return trips <= most_short_trips ? trips : 0;
  }

  std::optional<int64_t> step_in(const Loop &loop, const Value *address) {
    return steps_.try_emplace(&loop, loop, trips_.loops).first->second.of(address);
  }

  std::optional<Walk> walk_of(Instruction &access, const Loop &loop) {
    const auto [address, type] = accessed(access);
    if (!address || address->getType()->getPointerAddressSpace() != global_address_space) return std::nullopt;
    // With smaller steps, most fetches would be of a line that was asked for just before.
    const auto is_wide = [](std::optional<int64_t> step) {
      return step && std::abs(*step) >= line_bytes / 2 && std::abs(*step) <= INT32_MAX;
    };
    const std::optional<int64_t> step = step_in(loop, address);
    if (!is_wide(step)) return std::nullopt;
    const auto bytes = static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(type));
    Walk walk{&access, address, AddressForm(address, true), bytes, *step, 1, bytes};
    for (const Loop *inner = trips_.loops.getLoopFor(access.getParent()); inner != &loop;
         inner = inner->getParentLoop()) {
      const std::optional<int64_t> inner_step = step_in(*inner, address);
      if (!is_wide(inner_step)) return std::nullopt;
      if (std::abs(*inner_step) >= far_bytes)
        walk.rows *= short_trips(*inner);
      else
        walk.run_bytes = std::max(walk.run_bytes, std::abs(*inner_step) * short_trips(*inner));
    }
    return walk;
  }

  /// Returns the number of instructions in a trip of `part`, which is `loop` or a short loop in it.
  double find_walks(const Loop &loop, const Loop &part, std::vector<Walk> &walks) {
    double instructions = 0;
    for (BasicBlock *block : part.blocks()) {
      if (trips_.loops.getLoopFor(block) != &part) continue;
      instructions += static_cast<double>(block->size());
      for (Instruction &instruction : *block) {
        std::optional<Walk> walk = walks.size() <= most_walks ? walk_of(instruction, loop) : std::nullopt;
        const auto covers = [&](const Walk &other) {
          return walk->is_within(line_bytes, other) && trips_.dominators.dominates(other.access, &instruction);
        };
        if (walk && none_of(walks, covers)) walks.push_back(std::move(*walk));
      }
    }
    for (const Loop *inner : part)
      instructions += short_trips(*inner) ? short_trips(*inner) * find_walks(loop, *inner, walks) : instructions_ahead;
    return instructions;
  }

  static unsigned count_streams(ArrayRef<Walk> walks) {
    unsigned streams = 0;
    for (const auto [index, walk] : enumerate(walks))
      if (none_of(walks.take_front(index), [&](const Walk &other) { return walk.is_within(far_bytes, other); }))
        streams += walk.rows;
    return streams;
  }

  /// Whether it moves on along a row, and no other walk passes over its lines shortly before it.
  static bool leads(const Walk &walk, ArrayRef<Walk> walks) {
    return walk.step > 0 && walk.step < far_bytes &&
           none_of(
               walks,
               [&](const Walk &other) {
                 return walk.is_within(page_bytes, other) &&
                        static_cast<int64_t>(other.form.constant - walk.form.constant) >= walk.step;
               });
  }

  /// The processor starts afresh in each page of each stream. That shows once the data exceeds the caches, as judged by
  /// the work-items, and with many streams already once it exceeds a core's own.
  bool stalls_at_pages(unsigned streams) const {
    return (streams >= 4 && items_ >= 1 << 21) || (streams >= 8 && items_ >= 1 << 18);
  }

  static void fetch(const Walk &walk, int64_t distance, Cache into = Cache::Second) {
    IRBuilder<> builder(walk.access);
    for (int64_t offset = 0; offset < walk.bytes; offset += line_bytes)
      emit_prefetch(builder, builder.CreatePtrAdd(walk.address, builder.getInt64(distance + offset)), Intent::Read,
                    into);
  }

  void fetch_ahead(const Loop &loop) {
    std::vector<Walk> walks;
    const double instructions = find_walks(loop, loop, walks);
    if (walks.size() > most_walks) return;
    const unsigned streams = count_streams(walks);
    // A wide stencil's walks mostly follow each other.
    if (walks.size() > std::max<size_t>(most_fetches_along_few_rows, 2 * size_t{streams})) return;
    const auto trips_ahead = static_cast<int64_t>(std::clamp(instructions_ahead / instructions, 1.0, 8.0));
    for (const Walk &walk : walks) {
      const int64_t ahead =
          std::max({trips_ahead, int64_t{1} + loop.isInnermost(), fewest_bytes_ahead / std::abs(walk.step)});
      const bool is_unfollowed = streams > most_followed_streams;
      if (walk.leaps()) {
        fetch(walk, walk.step * ahead);
      } else if (!spares_streams_ && (is_unfollowed || (stalls_at_pages(streams) && leads(walk, walks)))) {
        // Lines that are soon wanted stay in the first cache until then. A column's would share a few of its sets.
        is_unfollowed ? fetch(walk, walk.step * ahead, Cache::First) : fetch(walk, page_bytes / 2);
        has_streams_ = true;
      }
    }
  }

  ir::TripCounts trips_;
  uint64_t items_;
  bool spares_streams_, has_streams_ = false;
  std::map<const Loop *, LoopSteps> steps_;
};

} // namespace

void emit_prefetch(IRBuilder<> &builder, Value *address, Intent intent, Cache into) {
  Value *writes = builder.getInt32(intent == Intent::Write), *level = builder.getInt32(static_cast<unsigned>(into)),
        *data = builder.getInt32(1);
  builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::prefetch, {address, writes, level, data});
}

bool add_prefetches(Function &function, uint64_t items, bool spares_streams) {
  return Prefetcher(function, items, spares_streams).run();
}

} // namespace runnel::simd
