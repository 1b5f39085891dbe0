#include "runtime/sampler.h"
#include "api/guard.h"
#include "api/info.h"

namespace {

cl_sampler create_sampler(Context &context, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
                          std::vector<cl_sampler_properties> properties = {}) {
  require(normalized <= CL_TRUE, CL_INVALID_VALUE, "{} is neither CL_TRUE nor CL_FALSE", normalized);
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT, CL_INVALID_VALUE,
          "{:#x} is not an addressing mode", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE, "{:#x} is not a filter mode",
          filter);
  const Sampler::Modes modes{static_cast<cl_bool>(normalized), static_cast<cl_addressing_mode>(addressing),
                             static_cast<cl_filter_mode>(filter)};
  return to_user(make_ref<Sampler>(context, modes, std::move(properties)));
}

} // namespace

cl_sampler clCreateSampler(cl_context context, cl_bool normalized_coords, cl_addressing_mode addressing_mode,
                           cl_filter_mode filter_mode, cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    return create_sampler(lookup<Context>(context), normalized_coords != CL_FALSE, addressing_mode, filter_mode);
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties *properties,
                                         cl_int *errcode_ret) {
  return guard(__func__, errcode_ret, [&] {
    auto &c = lookup<Context>(context);
    std::optional<cl_ulong> normalized, addressing, filter;
    const cl_sampler_properties *next = properties;
    for (; next && *next; next += 2) {
      auto *value = *next == CL_SAMPLER_NORMALIZED_COORDS ? &normalized
                    : *next == CL_SAMPLER_ADDRESSING_MODE ? &addressing
                    : *next == CL_SAMPLER_FILTER_MODE     ? &filter
                                                          : nullptr;
      require(value, CL_INVALID_VALUE, "{:#x} is not a property of samplers", *next);
      require(!*value, CL_INVALID_VALUE, "the property {:#x} is given twice", *next);
      *value = next[1];
    }
    return create_sampler(c, normalized.value_or(CL_TRUE), addressing.value_or(CL_ADDRESS_CLAMP),
                          filter.value_or(CL_FILTER_NEAREST), {properties, next ? next + 1 : nullptr});
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retain<Sampler>(__func__, sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return release<Sampler>(__func__, sampler); }

cl_int clGetSamplerInfo(cl_sampler sampler, cl_sampler_info name, size_t size, void *value, size_t *size_ret) {
  return guard(__func__, [&] {
    const auto &s = lookup<Sampler>(sampler);
    const InfoReply reply(size, value, size_ret);
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return reply.value<cl_uint>(s.user_references());
    case CL_SAMPLER_CONTEXT: return reply.value<cl_context>(s.context().handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return reply.value<cl_bool>(s.modes().normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return reply.value<cl_addressing_mode>(s.modes().addressing);
    case CL_SAMPLER_FILTER_MODE: return reply.value<cl_filter_mode>(s.modes().filter);
    case CL_SAMPLER_PROPERTIES: return reply.list<cl_sampler_properties>(s.properties());
    default: unknown_query(name);
    }
  });
}
