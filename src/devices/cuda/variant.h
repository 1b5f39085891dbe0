#pragma once

#include "devices/cuda/lane.h"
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
  /// Timing each launch would cost two events and break up batches, and hot code only knows more than first code.
  static constexpr bool is_timed = false;
  static constexpr bool uses_host_cores = false;
  static void open_libraries();
  static std::string describe_hot(const gpu::Facts &) { return "hot code"; }
  static gpu::Facts hot_facts(gpu::Facts common, unsigned) { return common; }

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
  };

  Variant(const KernelSource &source, gpu::Facts facts) : source_(source), facts_(std::move(facts)) {}
  Variant(const Variant &) = delete;
  ~Variant();

  const gpu::Facts &facts() const { return facts_; }
  const KernelSource &source() const { return source_; }
  Request request() const { return {source_.name, facts_, source_.card.gpu.ptx}; }
  /// Has NVIDIA's driver assemble the PTX.
  void load(const gpu::KernelCode &made, std::chrono::nanoseconds making = {});
  const Code &code() const { return code_; }
  uint64_t compile_nanoseconds() const { return compile_nanoseconds_; }
  static bool is_settled() { return false; }
  static uint64_t attempts() { return 0; }

private:
  bool optimises() const { return stepped_down(source_.unit.options, facts_.fallback).optimise; }
  void assemble(const std::string &ptx, const std::string &symbol);
  bool spills(const gpu::KernelCode &code) const;
  void unload();
  void configure();

  const KernelSource &source_;
  gpu::Facts facts_;
  ModuleHandle module_ = nullptr;
  Code code_;
  uint64_t compile_nanoseconds_ = 0;
};

} // namespace runnel::cuda
