#pragma once

#include "instrument/accesses.h"
#include "protocol/screen.h"
#include "protocol/unit.h"

/// A screen is a form of the checked kernel that only tells whether the exact check might report something. It has no
/// calls on its usual path, and so is vectorised and runs on all cores. This decides which shadows each access needs.
///
///     t[l] = a[i];  barrier();            a: none, as nothing writes it.  t[l]: stamps
///     x = t[k];  barrier();       =>      t[k]: no stamps, as no write lies between the same barriers
///     out[i] += x;                        out: Ledger::Once, as the write stands for the read
namespace runnel::check {

/// One access, and one shared object that it may fall in.
struct Touch {
  const Access *access;
  uint32_t named;  ///< As the access's provenance has it.
  uint32_t object; ///< Whose planes it uses (ScreenOptions::homes).
  cell::State kind;
  bool is_covered = false; ///< A read whose work-item goes on to write the same bytes, which claims more.
  bool has_rivals = false; ///< Some access between the same barriers may race with it.
};

struct ScreenDraft {
  ScreenPlan plan;
  std::vector<Touch> touches;
  std::vector<llvm::CallInst *> image_writes;
  std::map<uint32_t, ScreenedArgument> objects; ///< The local variables too.
  /// A work-item may wait for what another has yet to write, before any cell shows that they race.
  bool may_wait = false;
};

/// That one call of wait_group_events may name.
inline constexpr unsigned most_awaited_events = 8;

/// Whether a step of the group (the hook `arrive`) may, or is sure to, order accesses in local or in global memory.
bool may_fence(const Workshop &shop, const llvm::CallInst &step, bool local);
bool must_fence(const Workshop &shop, const llvm::CallInst &step, bool local);
uint64_t fence_bits(bool local);

/// The accesses have their provenance, and no guards yet.
ScreenDraft plan_screen(Workshop &shop, const compiler::KernelInfo &info, const std::vector<Access> &accesses);

} // namespace runnel::check
