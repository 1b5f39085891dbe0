#include "entry_point.h"

#include <bit>

namespace brook::detail {

Event EntryPoint::launch(const Call &call, const Geometry &geometry,
                         const std::function<void(EntryPoint &)> &describe) {
  EntryPoint entry(false);
  entry.key_.reserve(256);
  entry.values_.reserve(32);
  entry.choose(call.serial);
  describe(entry);
  cl_kernel kernel = call.device.kernel(entry.key_, call.kernel.device_name, [&] {
    EntryPoint written(true);
    describe(written);
    return written.source(call.kernel);
  });
  for (cl_uint index = 0; const Value &value : entry.values_)
    check(clSetKernelArg(kernel, index++, value.size, value.address ? value.address : &value.own), "pass an argument");

  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(call.device.queue(), kernel, geometry.dimensions, nullptr, geometry.items.data(),
                               geometry.group[0] ? geometry.group.data() : nullptr, 0, nullptr, &event),
        "launch it");
  call.device.pace(event);
  return Event(event);
}

EntryPoint::Geometry EntryPoint::tiled(unsigned dimensions, Range items) {
  Geometry geometry = {dimensions, items, {1, 1, 1}};
  // A warp along x keeps accesses whole, and more rows share what a stencil or a product reads.
  size_t room = 256;
  for (unsigned axis = 0; axis < dimensions; ++axis) {
    const size_t most = axis == 0 && dimensions > 1 && items[1] >= 8 ? 32
                        : axis == 2                                  ? std::min<size_t>(room, 64)
                                                                     : room;
    const size_t side = geometry.group[axis] = std::min(std::bit_ceil(items[axis]), most);
    geometry.items[axis] = (items[axis] + side - 1) / side * side;
    room /= side;
  }
  return geometry;
}

std::string EntryPoint::integer(int value) {
  std::string name = text("brook_n{}", values_.size());
  parameters_ += text(", int {}", name);
  values_.push_back({nullptr, sizeof value, {.integer = value}});
  return name;
}

std::string EntryPoint::buffer(const Parameter &parameter, cl_mem memory, bool is_written) {
  parameters_ +=
      text(", global {}brook_memory_{} *{}", is_written ? "" : "const ", parameter.tag, parameter.device_name);
  values_.push_back({nullptr, sizeof(cl_mem), {.memory = memory}});
  return text("{}", parameter.device_name);
}

std::string EntryPoint::start_of(const Binding &binding) {
  const std::string name = buffer(*binding.parameter, binding.view.storage->buffer.get(), binding.is_written());
  return choose(binding.view.base != 0) ? text("({} + {})", name, integer(binding.view.base)) : name;
}

std::string EntryPoint::pass(const Binding &binding, const Coordinates &known,
                             std::span<const std::string> known_names) {
  const Parameter &parameter = *binding.parameter;
  if (parameter.role == Shared) {
    write("local brook_value_{} {}[{}]; ", parameter.tag, parameter.device_name, parameter.extents[0]);
    return text("{}", parameter.device_name);
  }
  if (parameter.role != Constant) return pass_array(binding, known, known_names);
  parameters_ += text(", brook_memory_{} {}", parameter.tag, parameter.device_name);
  values_.push_back({binding.host, parameter.type.size});
  return text("brook_load_{}({})", parameter.tag, parameter.device_name);
}

std::string EntryPoint::pass_array(const Binding &binding, const Coordinates &known,
                                   std::span<const std::string> known_names) {
  const View &view = binding.view;
  const std::string start = start_of(binding);
  const bool is_dense = choose(view.is_dense());
  std::string extents[4] = {"1", "1", "1", "1"}, pitches[4] = {"1", "0", "0", "0"};
  for (unsigned axis = 0, rank = choose(view.rank); axis < rank; ++axis) {
    const bool is_known = choose(axis < known_names.size() && known[axis] == view.extents[axis]);
    extents[axis] = is_known ? known_names[axis] : integer(view.extents[axis]);
    if (axis > 0)
      pitches[axis] = is_dense ? text("{} * {}", pitches[axis - 1], extents[axis - 1]) : integer(view.pitches[axis]);
  }
  return text("{}, (int4)({}, {}, {}, {}), (int4)({}, {}, {}, {})", start, extents[0], extents[1], extents[2],
              extents[3], pitches[0], pitches[1], pitches[2], pitches[3]);
}

/// It is all one line, which the last piece has numbered as the kernel's first in the .br.
std::string EntryPoint::source(const Kernel &kernel) const {
  std::string pieces;
  for (const char *const *piece = kernel.source; *piece; ++piece) pieces += *piece;
  return fmt::format("{}kernel void {}({}) {{ {}}}\n", pieces, kernel.device_name, parameters_.substr(2), body_);
}

} // namespace brook::detail
