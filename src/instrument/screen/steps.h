#pragma once

#include "instrument/workshop.h"

/// In a screen, the work-items of a group compare their barriers through a word of local memory, and count them.
///
///     arrive(site, flags, trip);      =>      mine = (trip, site, ++steps & 1);  seen = last;  last = mine;
///                                             doubt(last != mine || (seen is of this step && seen != mine));
///                                             if (flags & CLK_LOCAL_MEM_FENCE) local_phase++;
namespace runnel::check {

class ScreenSteps {
public:
  explicit ScreenSteps(Workshop &shop);

  /// One more than the barriers that have fenced that memory. Emitted where the builder stands.
  llvm::Value *phase(bool local);
  /// One more than the calls of wait_group_events so far.
  llvm::Value *waits();
  /// New local memory, which the group fills with zeros as it starts.
  llvm::Value *create_words(uint64_t count);
  /// The same for an argument. The count is a value of the kernel's entry block.
  void clear_words(llvm::Value *words, llvm::Value *count) { cleared_.emplace_back(words, count); }
  /// Replaces the hooks of builtin_calls.h.
  void lower();

private:
  void compare_step(llvm::Value *site, llvm::Value *iteration, llvm::ArrayRef<llvm::Value *> arguments);
  void arrive(llvm::CallInst &hook);
  void arrive_in_sub_group(llvm::CallInst &hook);
  llvm::Value *start_copy(llvm::CallInst &hook);
  void wait(llvm::CallInst &hook);
  void end();
  llvm::Value *bit_of_event(llvm::Value *event);
  llvm::Value *load(llvm::Value *variable);
  void start_group();
  llvm::Value *group_size();

  Workshop &shop_;
  llvm::IRBuilder<> &builder_;
  std::array<llvm::Value *, 2> phases_{};
  llvm::Value *waits_, *last_event_, *unwaited_; ///< The last has a bit for each of the latest 64 events.
  llvm::Value *steps_ = nullptr, *last_step_ = nullptr;
  llvm::SmallVector<std::pair<llvm::Value *, llvm::Value *>> cleared_;
};

/// The same address, through one of ScreenRecord::zeros.
llvm::Value *opaque(Workshop &shop, llvm::Value *address, unsigned which);
/// Whether the launch needs this Switch.
llvm::Value *is_switched_on(Workshop &shop, unsigned index);

} // namespace runnel::check
