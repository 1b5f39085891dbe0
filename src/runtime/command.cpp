#include "runtime/command.h"

namespace runnel {
namespace {

cl_map_flags access_of(const Mapping &mapping) { return mapping.flags ? mapping.flags : CL_MAP_READ | CL_MAP_WRITE; }

} // namespace

Handover Handover::map(Memory &memory, const Mapping &mapping) {
  // The span of an image's region takes in texels beside it, which must stay.
  const bool keeps_contents = mapping.flags != CL_MAP_WRITE_INVALIDATE_REGION || memory.type() != CL_MEM_OBJECT_BUFFER;
  return {{{Place::in(memory, mapping.offset), mapping.size}}, To::Host, keeps_contents, access_of(mapping)};
}

Handover Handover::unmap(Memory &memory, const Mapping &mapping) {
  return {{{Place::in(memory, mapping.offset), mapping.size}}, To::Device, true, access_of(mapping)};
}

} // namespace runnel
