#pragma once

#include "runtime/context.h"

namespace runnel {

class Sampler final : public Object<_cl_sampler> {
public:
  static constexpr HandleTraits traits{"sampler", CL_INVALID_SAMPLER, ObjectKind::Sampler};

  struct Modes {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
  };

  Sampler(Context &context, const Modes &modes, std::vector<cl_sampler_properties> properties)
      : Object(ObjectKind::Sampler), context_(context), modes_(modes), properties_(std::move(properties)) {}

  Context &context() const { return *context_; }
  const Modes &modes() const { return modes_; }
  std::span<const cl_sampler_properties> properties() const { return properties_; }

  /// The CLK_* constants of OpenCL C, whose addressing modes are in the API's order.
  uint64_t bits() const {
    return modes_.normalized | (modes_.addressing - CL_ADDRESS_NONE) << 1 |
           (modes_.filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
  }

private:
  Ref<Context> context_;
  Modes modes_;
  std::vector<cl_sampler_properties> properties_;
};

} // namespace runnel
