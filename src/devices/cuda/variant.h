#pragma once

#include "devices/cuda/lane.h"
#include "devices/cuda/module.h"
#include "protocol/code_requests.h"

#include <chrono>

namespace runnel::cuda {

/// A gpu::Data in the GPU's memory.
class PlacedData {
public:
  PlacedData() = default;
  PlacedData(Card &card, const gpu::Data &data, uint64_t variables);
  uint64_t address() const { return address_; }

private:
  std::unique_ptr<Allocation> allocation_;
  uint64_t address_ = 0;
};

struct KernelSource {
  Card &card;
  const compiler::Unit &unit;
  const compiler::KernelInfo &info;
  compiler::KernelName name;
  uint64_t variables;
};

/// A kernel's code for one set of facts, as jit/policy.h wants it.
class Variant {
public:
  using Source = KernelSource;
  using Facts = gpu::Facts;
  using Request = gpu::PtxRequest;
  static constexpr compiler::Fallback fallbacks[] = {compiler::Fallback::None, compiler::Fallback::Unoptimised};
  /// A trial costs events and breaks up batches, and hot code only knows more than first code.
  static constexpr bool trusts_hot_code = true;
  static constexpr bool uses_host_cores = false;
  static void open_libraries();
  static std::string describe_hot(const gpu::Facts &facts) { return "attempt " + std::to_string(facts.attempt); }
  static gpu::Facts hot_facts(gpu::Facts common, unsigned attempt);

  struct Code {
    FunctionHandle function = nullptr;
    PlacedData constants;
    uint64_t dynamic_local_bytes = 0;
    uint64_t stack_bytes = 0;
    uint64_t items_per_thread = 1;
    bool has_loops = false;
    /// For free groups: the block's size that keeps most threads resident.
    bool has_free_groups = false;
    size_t best_threads = 0;
    size_t block_threads = 0; ///< Unless 0, the size that they are to have anyway.
    size_t thin_waves = 0;
  };

  Variant(const KernelSource &source, gpu::Facts facts) : source_(source), facts_(std::move(facts)) {}
  Variant(const Variant &) = delete;

  const gpu::Facts &facts() const { return facts_; }
  const KernelSource &source() const { return source_; }
  Request request() const { return {source_.name, facts_, source_.card.gpu.ptx}; }
  /// Has NVIDIA's driver assemble the PTX.
  void load(const gpu::KernelCode &made, std::chrono::nanoseconds making = {});
  const Code &code() const { return code_; }
  uint64_t compile_nanoseconds() const { return compile_nanoseconds_; }
  static bool is_settled() { return false; }
  uint64_t attempts() const { return attempts_; }

private:
  bool optimises() const { return stepped_down(source_.unit.options, facts_.fallback).optimise; }
  void assemble(const std::string &ptx, const std::string &symbol);
  bool spills(const gpu::KernelCode &code) const;
  void configure();

  const KernelSource &source_;
  gpu::Facts facts_;
  std::optional<Module> module_;
  Code code_;
  uint64_t compile_nanoseconds_ = 0;
  uint64_t attempts_ = 0;
};

} // namespace runnel::cuda
