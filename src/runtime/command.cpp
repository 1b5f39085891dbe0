#include "runtime/command.h"

namespace runnel {

Handover Handover::map(Memory &memory, const Mapping &mapping) {
  return {
      {{Place::in(memory, mapping.offset), mapping.size}}, To::Host, mapping.flags != CL_MAP_WRITE_INVALIDATE_REGION};
}

Handover Handover::unmap(Memory &memory, const Mapping &mapping) {
  return {{{Place::in(memory, mapping.offset), mapping.size}}, To::Device, true};
}

} // namespace runnel
