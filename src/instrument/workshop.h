#pragma once

#include "instrument/kept_calls.h"
#include "protocol/kernel_map.h"
#include "protocol/screen.h"
#include "support/check_options.h"

#include <llvm/IR/IRBuilder.h>

#include <map>

namespace runnel::check {

/// Calls that carry facts from one step of the instrumentation to a later one. None reaches a device.
enum class Marker : uint8_t {
  Member,    ///< ptr (ptr, i32 object): the pointer, now bound to an array inside a struct or another array.
  Undefined, ///< T (i32 object): the value of a variable that has not been set.
  Fresh,     ///< void (ptr, i32 object): an aggregate's lifetime starts.
  Unproved,  ///< i1 (i1, i32 index, i1 implied): a test, which a launch may drop if it shows `implied` to be false.
  General,   ///< i1 (): whether pointers may start inside their objects, and the runtime may allow a doubtful access.
  Doubt,     ///< void (i1, i1 implied): if it holds, the screen gives the launch up to the exact check.
  Switch,    ///< i1 (i32 index): whether the launch needs this part of the screen.
};
llvm::CallInst *create_marker(llvm::IRBuilder<> &builder, Marker marker, llvm::Type *result,
                              llvm::ArrayRef<llvm::Value *> operands);
llvm::CallInst *as_marker(llvm::Value *value, Marker marker);
llvm::CallInst *as_hook(llvm::Value *value, llvm::StringRef name);
uint64_t constant_operand(const llvm::CallInst &call, unsigned index);

/// The name of the built-in that an instruction calls, as the program spells it, or empty.
llvm::StringRef builtin_name(const llvm::Value &value);
bool is_users(const llvm::GlobalValue &symbol);

/// What the steps of instrumenting one kernel share.
class Workshop {
public:
  Workshop(llvm::Function &kernel, const Checks &checks, const std::optional<ScreenOptions> &screen, KernelMap &map)
      : kernel(kernel), module(*kernel.getParent()), data(module.getDataLayout()), checks(checks), screen(screen),
        map(map), builder(kernel.getContext()), calls(kernel) {}

  llvm::Function &kernel;
  llvm::Module &module;
  const llvm::DataLayout &data;
  const Checks &checks;
  const std::optional<ScreenOptions> &screen; ///< If the code is to be one (screen/plan.h).
  KernelMap &map;
  llvm::IRBuilder<> builder;
  KeptCalls calls;
  uint32_t rule_count = 0;
  llvm::SmallVector<llvm::Function *>
      functions; ///< The helpers, each before its callers, and then the kernel. Until calls.connect().

  /// Once the user's other functions are inlined: fills in `functions`, and the map's `calls`.
  void find_helpers();
  bool has_helpers() const { return functions.size() > 1; }
  /// Of all `functions`, as they are now.
  std::vector<llvm::Instruction *> instructions() const;

  uint32_t add_site(const llvm::Instruction &instruction, Site site);
  /// For a variable, or an alloca. All copies of one variable of the source are one object.
  uint32_t object_of(llvm::Value &variable);
  /// For a call that may return an undefined value.
  uint32_t result_of(const llvm::CallInst &call);
  uint32_t place_of(const llvm::DILocation *location);
  Origin origin_of(uint32_t object);

  /// These emit code where the builder stands.
  llvm::CallInst *call_hook(llvm::StringRef name, llvm::Type *result, llvm::ArrayRef<llvm::Value *> operands);
  llvm::Value *call_work_item_function(llvm::StringRef mangled_name, llvm::ArrayRef<llvm::Value *> operands = {});
  llvm::Value *call_primitive(llvm::StringRef name, llvm::Type *result, llvm::ArrayRef<llvm::Value *> operands);
  /// A bit for each work-item of the sub-group that is here.
  llvm::Value *present_lanes();
  llvm::Value *call_path();
  llvm::Value *global_item();
  llvm::Value *local_item();
  llvm::Value *record(uint32_t object);
  llvm::Value *load_field(llvm::Value *record, size_t offset);
  llvm::Value *image_field(llvm::Value *image, size_t offset);
  llvm::Value *screen_field(size_t offset);
  /// Appends a Marker::Unproved to `tests`.
  llvm::Value *add_test(std::vector<llvm::CallInst *> &tests, llvm::Value *fails, llvm::Value *implied);
  /// For a screen. `implied` follows from the condition, in a form that suits the prover of ranges.
  void doubt(llvm::Value *condition, llvm::Value *implied = nullptr);
  /// Set as the function starts. Leaves the builder where it is.
  llvm::Value *create_variable(llvm::Function &function, llvm::Constant *initial);
  /// Moves the builder into a new block that runs only if the condition holds.
  void enter_if(llvm::Value *condition, bool is_rare = true);
  /// Calls a hook that returns only a report, and so keeps no optimisation from the code around it.
  llvm::CallInst *call_reporting_hook(llvm::StringRef name, llvm::Type *result, llvm::ArrayRef<llvm::Value *> operands);
  void go_to_entry(llvm::Function &function);
  void go_to_entry() { go_to_entry(kernel); }
  llvm::Function &current_function() const { return *builder.GetInsertBlock()->getParent(); }

  llvm::Argument *records() const { return kernel.getArg(kernel.arg_size() - 1); }

private:
  Frame frame_at(const llvm::DIScope *scope, const llvm::DIFile *file, unsigned line, unsigned column);

  using Lines = std::map<std::pair<std::string, unsigned>, llvm::StringRef>;
  std::map<const char *, Lines> lines_;
  std::map<std::string, std::string> files_;
  llvm::DenseMap<const llvm::DILocation *, uint32_t> places_;
  llvm::DenseMap<const void *, uint32_t> objects_;
  llvm::DenseMap<const llvm::DISubprogram *, uint32_t> helpers_;
  std::map<size_t, llvm::Value *> screen_fields_;
};

/// While it lives, the builder emits code that runs only if the condition holds.
class ConditionalCode {
public:
  ConditionalCode(Workshop &shop, llvm::Value *condition) : builder_(shop.builder), next_(&*builder_.GetInsertPoint()) {
    if (condition != builder_.getTrue()) shop.enter_if(condition, false);
  }
  ConditionalCode(const ConditionalCode &) = delete;
  ~ConditionalCode() { builder_.SetInsertPoint(next_); }

private:
  llvm::IRBuilder<> &builder_;
  llvm::Instruction *next_;
};

} // namespace runnel::check
