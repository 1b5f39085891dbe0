#pragma once

#include "devices/cpu/atomics_gate.h"
#include "devices/cpu/host_processor.h"
#include "devices/cpu/loader/loaded_object.h"
#include "devices/cpu/sampler.h"
#include "devices/cpu/time_estimate.h"
#include "protocol/code_requests.h"
#include "protocol/cpu_abi.h"

#include <chrono>
#include <mutex>

namespace runnel::cpu {

/// What a kernel's native code is made from. Its executable owns all this.
struct KernelSource {
  const compiler::Unit &unit;
  const compiler::KernelInfo &info;
  compiler::KernelName name;
  std::shared_ptr<const LoadedObject> variables;
  HostFunctions host_functions = nullptr; ///< What it may call beside host_symbol()'s.
};

/// A kernel's native code for one set of facts, as jit/policy.h wants it.
class Variant {
public:
  using Source = KernelSource;
  using Facts = LaunchFacts;
  using Request = KernelRequest;
  static constexpr compiler::Fallback fallbacks[] = {compiler::Fallback::None, compiler::Fallback::Scalar,
                                                     compiler::Fallback::Unoptimised};
  static constexpr bool trusts_hot_code = false, uses_host_cores = true;
  static void open_libraries() {}
  static std::string describe_hot(const LaunchFacts &facts) { return "attempt " + std::to_string(facts.attempt); }
  static LaunchFacts hot_facts(LaunchFacts common, unsigned attempt);

  Variant(const KernelSource &source, LaunchFacts facts) : source_(source), facts_(std::move(facts)) {}

  const KernelSource &source() const { return source_; }
  const LaunchFacts &facts() const { return facts_; }
  TimeEstimate &time() { return time_; }
  SoloRecord &solo() { return solo_; }
  /// Whether the latest launch that time() knows had copies of sums.
  std::atomic<bool> &was_timed_with_copies() { return was_timed_with_copies_; }

  KernelRequest request() const { return {source_.name, facts_, this_processor()}; }
  void load(const KernelCode &code, std::chrono::nanoseconds = {});
  /// For code that no policy chooses: asks for it and loads it, unless that has been done. Throws Error.
  void prepare();
  /// Null until it has been loaded.
  GroupFunction entry() const { return entry_.load(std::memory_order_acquire); }
  const CodeNeeds &needs() const { return needs_; }
  const LoadedObject &object() const { return *object_; }
  const SampledCode &sampled() const { return sampled_; }
  uint64_t compile_nanoseconds() const { return needs_.compile_nanoseconds; }
  bool is_settled() const { return needs_.is_settled; }
  uint64_t attempts() const { return needs_.attempts; }

private:
  const KernelSource &source_;
  const LaunchFacts facts_;
  TimeEstimate time_;
  SoloRecord solo_;
  std::atomic<bool> was_timed_with_copies_{false};
  std::mutex preparing_;
  std::optional<LoadedObject> object_;
  CodeNeeds needs_;
  SampledCode sampled_;
  std::atomic<GroupFunction> entry_{nullptr};
};

/// Of the kernel and all that it calls, before any optimisation.
unsigned count_instructions(const compiler::Unit &unit, const compiler::KernelInfo &kernel);

/// The unit's program-scope variables with their initial values, or null if it has none.
std::shared_ptr<const LoadedObject> load_variables(const compiler::Unit &unit);

} // namespace runnel::cpu
