#pragma once

#include "devices/cuda/card.h"

namespace runnel::cuda {

/// PTX that NVIDIA's driver has assembled and loaded.
class Module {
public:
  /// Throws jit::CompilerFailure if the assembler refuses it.
  Module(Card &card, const std::string &ptx, const std::string &kernel_name, bool optimise);
  Module(const Module &) = delete;
  ~Module();

  /// Needs a Gpu::Current.
  FunctionHandle function(const std::string &symbol) const;

private:
  Result load(const char *ptx, std::span<JitOption> options, void **values);

  Card &card_;
  LibraryHandle library_ = nullptr; ///< If there is one, it owns the module.
  ModuleHandle module_ = nullptr;
};

} // namespace runnel::cuda
