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

/// Empty for the application's own memory.
StaleMemory::Bytes bytes_at(const Place &place, size_t size, const SvmHeap &svm) {
  return {place.address, place.memory || svm.find(place.address) ? size : 0};
}

StaleMemory::Bytes bytes_at(const Place &place, const Size3 &region, const SvmHeap &svm) {
  return bytes_at(place, extent_of(place, region), svm);
}

} // namespace

std::vector<StaleMemory::Bytes> outputs_of(const Command &command, const SvmHeap &svm) {
  std::vector<StaleMemory::Bytes> outputs;
  if (const auto *copy = std::get_if<Copy>(&command)) {
    outputs.push_back(bytes_at(copy->to, copy->region, svm));
  } else if (const auto *fill = std::get_if<Fill>(&command)) {
    outputs.push_back(bytes_at(fill->to, fill->region, svm));
  } else if (const auto *unmap = std::get_if<Handover>(&command)) {
    if (unmap->to == Handover::To::Device && unmap->map_flags & ~CL_MAP_READ)
      for (const auto &[start, size] : unmap->spans) outputs.push_back(bytes_at(start, size, svm));
  } else if (const auto *call = std::get_if<HostCall>(&command)) {
    for (const Ref<Memory> &memory : call->memories) outputs.emplace_back(memory->data(), memory->size());
  } else if (const auto *launch = std::get_if<Launch>(&command)) {
    for (const Launch::BoundMemory &bound : launch->memories)
      if (!bound.read_only) outputs.emplace_back(bound.memory->data(), bound.memory->size());
    // It may follow pointers from one block to any other.
    if (launch->uses_svm)
      for (const SvmHeap::Block &block : svm.blocks()) outputs.emplace_back(block.begin, block.size);
  }
  return outputs;
}

StaleMemory::Bytes source_of(const Command &command, const SvmHeap &svm) {
  if (const auto *copy = std::get_if<Copy>(&command)) return bytes_at(copy->from, copy->region, svm);
  const auto *map = std::get_if<Handover>(&command);
  if (!map || map->to != Handover::To::Host || !(map->map_flags & CL_MAP_READ)) return {};
  return bytes_at(map->spans[0].start, map->spans[0].size, svm);
}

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
