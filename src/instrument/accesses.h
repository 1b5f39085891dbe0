#pragma once

#include "instrument/provenance.h"

/// Each access tests its offset against the bounds of its pointer's object, and is skipped if it fails. A launch may
/// prove the test needless (range_extraction.h).
///
///     x = p[i];       =>      bad = unproved(p_offset + 4 * i >= p_readable - 3) | (p_offset & 3) != 0;
///                             x = bad && !fault(site, p_object, p_offset + 4 * i) ? 0 : p[i];
namespace runnel::check {

/// One instruction's use of one pointer. A copy has two.
struct Access {
  llvm::Instruction *instruction;
  llvm::WeakTrackingVH pointer;
  llvm::WeakTrackingVH size; ///< An i64.
  uint32_t site;
  Provenance provenance;
  llvm::WeakTrackingVH vector_offset; ///< Of the whole vector, where a component is accessed.
  llvm::WeakTrackingVH is_bad;
  llvm::Instruction *test = nullptr; ///< Runs whether or not the access does.
};

/// Marks, before they are inlined, the library's accesses that carry out an async copy. Holds its symbol.
inline constexpr llvm::StringLiteral of_copy_kind = "check.copy";

bool is_atomic_access(llvm::StringRef builtin);
/// Sets a site's order and scope from a call's `memory_order` and `memory_scope` arguments, either of which may be
/// null.
void read_ordering(const llvm::Value *order, const llvm::Value *scope, Site &site);
/// Whether an atomic or a fence takes its order or its scope from a variable.
bool has_variable_ordering(const llvm::Instruction &instruction);

/// The values that a Provenance::object may have, unless one comes from memory or from the runtime.
std::optional<llvm::SmallVector<uint32_t>> possible_objects(const Workshop &shop, llvm::Value *object);

/// Those that stay once the scalar variables are in registers.
std::vector<Access> find_accesses(Workshop &shop);
/// Computes whether each is bad, and returns the tests that a launch may prove to be false.
std::vector<llvm::CallInst *> test_accesses(Workshop &shop, std::vector<Access> &accesses, Provenances &provenances);
/// Reports each bad access, and skips it. A skipped load gives zeros.
void guard_accesses(Workshop &shop, std::vector<Access> &accesses);

} // namespace runnel::check
