#include "analysis/gpu_target.h"

#include "ir/helpers.h"
#include "simd/transform/private_arrays.h"

#include <llvm/IR/Module.h>

namespace runnel::analysis {

gpu::Facts GpuTarget::facts_for(const compiler::KernelInfo &kernel, const Shape &shape) const {
  constexpr uint64_t usual_group_size = 256;
  gpu::Facts facts{.local_size = shape.local_size,
                   .largest_group = shape.group_size() ? shape.group_size() : usual_group_size,
                   .dimensions = shape.dimensions,
                   .simple_grid = true,
                   .aligned = true,
                   .small = true};
  for (const compiler::ArgumentInfo &argument : kernel.arguments)
    facts.distinct.push_back(argument.kind == compiler::ArgumentKind::Buffer);
  return facts;
}

std::unique_ptr<llvm::Module> GpuTarget::lower(const compiler::Unit &unit, const llvm::Module &written,
                                               const Shape &shape, KernelReport &report) {
  gpu::KernelCode code;
  auto module =
      gpu::lower_kernel(unit, report.info, facts_for(report.info, shape), *lowering_, written.getContext(), code);
  report.stack_bytes = code.stack_bytes;
  report.private_bytes += code.stacked_array_bytes;
  for (llvm::Function &function : *module)
    if (!ir::is_helper(function)) report.private_bytes += simd::private_array_bytes(function);
  return module;
}

std::optional<uint64_t> GpuTarget::number_after(std::string_view text, std::string_view label) {
  const size_t place = text.rfind(label);
  if (place == std::string_view::npos) return std::nullopt;
  llvm::StringRef rest = llvm::StringRef(text).substr(place + label.size()).ltrim();
  uint64_t number = 0;
  return rest.consumeInteger(10, number) ? std::nullopt : std::optional(number);
}

uint64_t GpuTarget::sum_before(std::string_view text, std::string_view label) {
  uint64_t sum = 0;
  for (size_t place = text.find(label); place != std::string_view::npos; place = text.find(label, place + 1))
    if (uint64_t number = 0; !llvm::StringRef(text).take_front(place).rsplit(' ').second.getAsInteger(10, number))
      sum += number;
  return sum;
}

} // namespace runnel::analysis
