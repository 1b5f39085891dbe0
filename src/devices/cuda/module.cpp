#include "devices/cuda/module.h"

#include "jit/terms.h"
#include "support/large_stack.h"

#include <fmt/format.h>

namespace runnel::cuda {

Module::Module(Card &card, const std::string &ptx, const std::string &kernel_name, bool optimise) : card_(card) {
  std::string errors(8 << 10, '\0');
  const bool has_lines = ptx.find("\t.loc\t") != std::string::npos;
  constexpr uintptr_t usual_level = 4;
  JitOption options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GENERATE_LINE_INFO,
                         CU_JIT_OPTIMIZATION_LEVEL};
  void *values[] = {errors.data(), reinterpret_cast<void *>(errors.size() - 1),
                    reinterpret_cast<void *>(uintptr_t{has_lines}),
                    reinterpret_cast<void *>(optimise ? usual_level : 0)};
  Result result = CUDA_SUCCESS;
  // The assembler recurses deeply, and expects the default floating-point environment.
  run_on_large_stack([&] {
    const Gpu::Current current(card.gpu);
    result = load(ptx.c_str(), options, values);
  });
  if (result == CUDA_ERROR_INVALID_PTX)
    throw jit::CompilerFailure(jit::CompilerFailure::Cause::Fault,
                               fmt::format("NVIDIA's assembler refuses kernel '{}':\n{}", kernel_name, errors.c_str()));
  card.gpu.check(result, "loading a module");
}

/// While CUDA assembles a plain module it holds up every launch, which it does not for a library. But unless it loads
/// lazily, a library also goes into the host's own contexts.
Result Module::load(const char *ptx, std::span<JitOption> options, void **values) {
  unsigned mode = 0;
  if (driver.cuModuleGetLoadingMode(&mode) != CUDA_SUCCESS || mode != CU_MODULE_LAZY_LOADING)
    return driver.cuModuleLoadDataEx(&module_, ptx, options.size(), options.data(), values);
  Result result = driver.cuLibraryLoadData(&library_, ptx, options.data(), values, options.size(), nullptr, nullptr, 0);
  if (result != CUDA_SUCCESS) return result;
  result = driver.cuLibraryGetModule(&module_, library_);
  if (result != CUDA_SUCCESS) driver.cuLibraryUnload(library_);
  return result;
}

Module::~Module() {
  card_.leftovers.add(0, [&gpu = card_.gpu, library = library_, module = module_] {
    gpu.tidy_up([&] { library ? driver.cuLibraryUnload(library) : driver.cuModuleUnload(module); });
  });
}

FunctionHandle Module::function(const std::string &symbol) const {
  FunctionHandle found = nullptr;
  CUDA_CALL(card_.gpu, cuModuleGetFunction, &found, module_, symbol.c_str());
  return found;
}

} // namespace runnel::cuda
