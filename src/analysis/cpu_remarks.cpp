#include "analysis/cpu_remarks.h"

#include "analysis/source_file.h"
#include "ir/portable_module.h"
#include "ir/spir.h"
#include "simd/analysis/decisions.h"
#include "targets/cpu/codegen.h"
#include "targets/cpu/host_target.h"

#include <fmt/format.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

using namespace llvm;

namespace runnel::analysis {
namespace {

using simd::Decisions;

std::string reason_for(const Decisions &decisions, unsigned width, unsigned register_bytes) {
  using enum Decisions::Reason;
  switch (decisions.reason) {
  case Forced:
    return cpu::HostTarget::get().forced_width ? "RUNNEL_VECTOR_WIDTH says so"
                                               : "the code is unoptimised, or is kept simple so that it compiles";
  case SubGroups: return "the kernel uses sub-groups, and a sub-group is one vector";
  case OneItem: return "a group has only one work-item, so it is the kernel's own loops that are vectorised";
  case WideVectors: return "the kernel is large, and its own vector types fill the registers";
  case MayWait: return "a loop polls an atomic, and in lock step the work-item that it waits for would never run";
  case Cost: break;
  }
  const std::string costs =
      fmt::format("the cost model puts a work-item at {:.1f} in vector code and {:.1f} in scalar code",
                  decisions.vector_cost, decisions.scalar_cost);
  if (width == 1) return costs + ". The lines below are as that vector code would have them";
  return fmt::format("a {}-bit register holds {} floats{}, and {}", register_bytes * 8, register_bytes / 4,
                     decisions.keeps_vector_types ? ", the kernel's own vectors stay whole in it" : "", costs);
}

Note note_at(const Decisions::Place &place) { return {{full_path({}, place.file), place.line}, place.column}; }

Note note_of(const Decisions::Access &access) {
  using Access = Decisions::Access;
  constexpr std::string_view patterns[] = {"uniform",  "contiguous", "strided", "strided",
                                           "gathered", "atomic",     "table"};
  constexpr std::string_view spaces[] = {"private", "global", "constant", "local", "generic"};
  Note note = note_at(access.place);
  note.kind = access.is_store ? "store" : "load";
  note.pattern = patterns[access.pattern];
  note.space = spaces[std::min<unsigned>(access.address_space, spir::Generic)];
  note.stride = access.stride;
  const std::string apart = access.stride ? fmt::format("{} bytes apart", access.stride) : "a run-time distance apart";
  if (access.pattern == Access::Contiguous && access.stride < 0) note.detail = "backwards";
  if (access.pattern == Access::Interleaved) note.detail = apart + ", as whole vectors with shuffles";
  if (access.pattern == Access::Strided) note.detail = apart + ", lane by lane";
  if (access.pattern == Access::Interleaved && access.fills_records) {
    note.pattern = "contiguous";
    note.detail = fmt::format("records of {} bytes, with shuffles", access.stride);
  }
  if (access.pattern == Access::Table) note.detail = "permuted in registers";
  if (access.pattern == Access::Gathered && access.is_store) note.detail = "a scatter";
  if (access.is_tested && access.pattern <= Access::Interleaved)
    note.detail += note.detail.empty() ? "after a test at run time" : ", after a test at run time";
  return note;
}

std::vector<Note> notes_of(const Decisions &decisions, const Module &written) {
  std::set<Decisions::Place> written_branches;
  for (const Function &function : written)
    for (const BasicBlock &block : function)
      if (block.getTerminator()->getNumSuccessors() > 1) written_branches.insert(Decisions::Place::of(block.back()));
  std::set<Note> notes;
  for (const Decisions::Access &access : decisions.accesses) notes.insert(note_of(access));
  for (const Decisions::Branch &branch : decisions.branches) {
    if (!branch.place.line || (branch.is_select && !written_branches.contains(branch.place))) continue;
    Note note = note_at(branch.place);
    note.kind = branch.leaves_loop ? "loop" : "branch";
    note.pattern = branch.diverges ? "divergent" : "uniform";
    if (branch.is_select) note.detail = "made a select";
    notes.insert(std::move(note));
  }
  for (const auto &[place, layout] : decisions.widened_loops) {
    Note note = note_at(place);
    note.kind = "loop";
    note.pattern = "uniform";
    note.detail = fmt::format("its trips run in {}x{} lanes", layout.columns, layout.lanes);
    if (place.line) notes.insert(std::move(note));
  }
  return {notes.begin(), notes.end()};
}

} // namespace

std::unique_ptr<Module> lower_with_remarks(const compiler::Unit &unit, const Module &written,
                                           const cpu::LaunchFacts &facts, KernelReport &report) {
  Decisions decisions;
  std::unique_ptr<Module> module = cpu::lower_kernel(unit, report.info, facts, written.getContext(), decisions);

  Vectorisation &choice = report.vectorisation.emplace();
  for (const simd::Layout &layout : decisions.layouts) {
    choice.width = std::max(choice.width, layout.lanes);
    choice.regions.push_back({layout.lanes, layout.width(), layout.describe()});
  }
  for (const auto &[place, is_masked] : decisions.in_lanes) choice.in_lanes[note_at(place).line] |= is_masked;
  choice.reason = reason_for(decisions, choice.width, cpu::HostTarget::get().simd.vector_bytes);
  if (facts.attempt) choice.reason += ". A trial of real launches then tried this layout in place of the model's";
  report.private_bytes = decisions.private_bytes;
  report.notes = notes_of(decisions, written);
  return module;
}

KernelReport remarks_on(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const cpu::LaunchFacts &facts) {
  LLVMContext context;
  KernelReport report{kernel};
  lower_with_remarks(unit, *ir::load_kernel(unit, &kernel, context), facts, report);
  return report;
}

} // namespace runnel::analysis
