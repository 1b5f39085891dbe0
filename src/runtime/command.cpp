#include "runtime/command.h"

#include "runtime/box.h"
#include "runtime/image.h"

namespace runnel {
namespace {

cl_map_flags access_of(const Mapping &mapping) { return mapping.flags ? mapping.flags : CL_MAP_READ | CL_MAP_WRITE; }

/// The box of texels that a mapping spans, if it leaves some out between its rows and the object can move.
std::optional<std::pair<Place, Size3>> box_with_gaps(Memory &memory, const Mapping &mapping) {
  if (memory.type() == CL_MEM_OBJECT_BUFFER || !memory.residence()) return std::nullopt;
  const ImageLayout &layout = static_cast<const Image &>(memory).layout();
  const Place start = Place::in(memory, mapping.offset, layout.y_step(), layout.z_step());
  size_t last = mapping.size - 1;
  const auto count = [&](size_t step) { return step ? std::exchange(last, last % step) / step + 1 : 1; };
  const size_t slices = count(start.slice_pitch), rows = count(start.row_pitch);
  const Size3 region{last + 1, rows, slices};
  return is_dense(start, region) ? std::nullopt : std::optional(std::pair(start, region));
}

} // namespace

Handover Handover::map(Memory &memory, const Mapping &mapping) {
  // One move of the whole span is far quicker than one for each row, but the texels beside the region must stay.
  const auto box = box_with_gaps(memory, mapping);
  const bool keeps_contents = mapping.flags != CL_MAP_WRITE_INVALIDATE_REGION || box;
  return {{{box ? box->first : Place::in(memory, mapping.offset), mapping.size}},
          To::Host,
          keeps_contents,
          access_of(mapping)};
}

Handover Handover::unmap(Memory &memory, const Mapping &mapping) {
  Handover unmap{{}, To::Device, true, access_of(mapping)};
  if (const auto box = box_with_gaps(memory, mapping))
    for_each_stretch(box->second, 0, volume(box->second),
                     [&](const Stretch &row) { unmap.spans.push_back({{memory, row.in(box->first)}, row.size}); });
  else
    unmap.spans.push_back({Place::in(memory, mapping.offset), mapping.size});
  return unmap;
}

} // namespace runnel
