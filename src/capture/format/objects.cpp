#include "capture/format/objects.h"

#include "capture/format/blocks.h"
#include "capture/format/geometry.h"

#include <bit>

namespace runnel::capture {
namespace {

constexpr size_t footprint_limit = size_t{256} << 20;
constexpr size_t event_footprint = 40;
constexpr uint64_t program_limit = uint64_t{256} << 20;
constexpr size_t image_pattern_size = 16;

void expect(bool holds, const char *otherwise) { require(holds, bad_input, "{}", otherwise); }

void check_data(const Data &data, uint64_t size) {
  expect(data.size == size, "some data has another size than the memory that it is for");
  if (data.chunks.empty()) return expect(data.bytes.size() == size, "some data has another size than it claims");
  expect(data.bytes.empty() && size > 0 && data.chunks.size() == (size - 1) / chunk_size + 1,
         "some data has another size than it claims");
}

void check_unit(const Unit &unit) {
  const auto check_file = [&](uint64_t file) { expect(file < unit.files.size(), "an included file is missing"); };
  expect(!unit.files.empty(), "a program has no source");
  for (const uint64_t file : unit.forced_files) check_file(file);
  for (const SourceFile &file : unit.files) {
    uint64_t done = 0;
    for (const Inclusion &inclusion : file.inclusions) {
      expect(done <= inclusion.begin && inclusion.begin <= inclusion.end && inclusion.end <= file.text.size,
             "an #include lies outside its file");
      check_file(inclusion.file);
      done = inclusion.end;
    }
  }
}

void check_program(const Program &program) {
  switch (program.form) {
  case Program::Form::Compiled:
  case Program::Form::Built: expect(program.units.size() == 1, "a built program must have one source"); break;
  case Program::Form::Linked:
    expect(!program.units.empty() || !program.modules.empty(), "a linked program has no parts");
    break;
  default: expect(program.units.empty() && program.code.size, "a program has no code");
  }
  uint64_t size = 0;
  for_each_data(program, [&](const Data &data) {
    check_data(data, data.size);
    size = checked_sum(size, data.size);
  });
  require(size <= program_limit, bad_input, "a program has {} bytes, and the limit is {}", size, program_limit);
  for (const Unit &unit : program.units) check_unit(unit);
}

void check_image(const Memory &memory) {
  const ImageShape &image = memory.image;
  expect(pixel_size(image), "an image has an unknown format");
  expect(image.type >= CL_MEM_OBJECT_IMAGE2D && image.type <= CL_MEM_OBJECT_IMAGE1D_BUFFER,
         "an image has an unknown type");
  const bool line = image.type == CL_MEM_OBJECT_IMAGE1D || image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  const bool deep = image.type == CL_MEM_OBJECT_IMAGE3D || image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  expect((!line || image.extent[1] == 1) && (deep || image.extent[2] == 1), "an image has too many dimensions");
  expect(memory.size == packed_size(memory, whole(memory)), "an image has another size than its pixels");
  expect(!image.row_pitch || image.row_pitch >= image.extent[0] * pixel_size(image), "an image's rows overlap");
}

} // namespace

void Objects::claim(Id id, size_t footprint) {
  require(id && !live_.contains(id) && !events_.contains(id), bad_input, "the id {} is not free", id);
  footprint_ += footprint;
  require(footprint_ <= footprint_limit, bad_input, "it has more objects alive at once than {} MiB can describe",
          footprint_limit >> 20);
}

void Objects::add(Id id, const Record &record, size_t footprint, Id needs) {
  footprint += sizeof(Entry);
  claim(id, footprint);
  live_.emplace(id, Entry{record, footprint, needs});
  if (needs) ++live_.at(needs).needed_by;
}

void Objects::release(Id id) {
  if (events_.erase(id)) {
    footprint_ -= event_footprint;
    return;
  }
  const auto found = live_.find(id);
  require(found != live_.end() && !found->second.needed_by, bad_input, "object {} cannot be released", id);
  if (found->second.needs) --live_.at(found->second.needs).needed_by;
  footprint_ -= found->second.footprint;
  live_.erase(found);
}

void Objects::check(const Memory &memory) const {
  expect(memory.size > 0, "a memory object is empty");
  if (is_image(memory)) check_image(memory);
  if (!memory.parent) return expect(memory.kind != Memory::Kind::SubBuffer, "a sub-buffer has no parent");
  const Memory &parent = get<Memory>(memory.parent);
  uint64_t end = checked_sum(memory.offset, memory.size);
  if (memory.kind == Memory::Kind::SubBuffer) {
    expect(!is_image(parent) && !parent.parent, "a sub-buffer's parent is not a buffer");
  } else {
    expect(is_image(memory) && !memory.offset, "a buffer has a parent");
    if (is_image(parent))
      expect(!parent.parent || !is_image(get<Memory>(parent.parent)), "images are nested too deeply");
    else
      end = std::max(end, checked_product(memory.image.row_pitch, memory.image.extent[1]));
  }
  expect(end <= parent.size, "a memory object passes the end of its parent");
}

uint64_t Objects::check(const Region &region) const {
  const Memory &memory = get<Memory>(region.memory);
  const uint64_t size = packed_size(memory, region);
  expect(size > 0, "a region is empty");
  Triple end{};
  for (size_t i = 0; i < 3; ++i) end[i] = checked_sum(region.origin[i], region.extent[i]);
  if (is_image(memory) || is_linear(region)) {
    const Triple limit = whole(memory).extent;
    expect(end[0] <= limit[0] && end[1] <= limit[1] && end[2] <= limit[2], "a region passes the end of its memory");
    return size;
  }
  expect(region.row_pitch >= region.extent[0] &&
             region.slice_pitch >= checked_product(region.row_pitch, region.extent[1]),
         "a region's rows overlap");
  const uint64_t last_row =
      checked_sum(checked_product(end[2] - 1, region.slice_pitch), checked_product(end[1] - 1, region.row_pitch));
  expect(checked_sum(last_row, end[0]) <= memory.size, "a region passes the end of its memory");
  return size;
}

void Objects::check(const Copy &copy) const {
  expect(check(copy.from) == check(copy.to), "a copy has two sizes");
  const bool from_image = is_image(get<Memory>(copy.from.memory)), to_image = is_image(get<Memory>(copy.to.memory));
  if (from_image != to_image) return expect(is_linear(from_image ? copy.to : copy.from), "a copy has two shapes");
  expect(copy.from.extent == copy.to.extent && is_linear(copy.from) == is_linear(copy.to), "a copy has two shapes");
}

void Objects::check(const Fill &fill) const {
  const uint64_t size = check(fill.to), pattern = fill.pattern.size();
  if (is_image(get<Memory>(fill.to.memory))) return expect(pattern == image_pattern_size, "a fill has no colour");
  expect(is_linear(fill.to) && std::has_single_bit(pattern) && size % pattern == 0, "a fill's pattern does not fit");
}

void Objects::check(const Launch &launch) const {
  get<Kernel>(launch.kernel);
  expect(launch.order.queue, "a launch has no queue");
  expect(launch.range.dimensions >= 1 && launch.range.dimensions <= 3, "a launch needs 1 to 3 dimensions");
  for (const Argument &argument : launch.arguments) {
    if (argument.kind == Argument::Kind::Sampler) get<Sampler>(argument.object);
    if (argument.kind == Argument::Kind::Memory) get<Memory>(argument.object);
    if (argument.kind != Argument::Kind::SvmPointer) continue;
    if (!argument.object) continue;
    const Memory &memory = get<Memory>(argument.object);
    expect(memory.kind == Memory::Kind::Svm && argument.number <= memory.size, "a pointer lies outside shared memory");
  }
}

void Objects::check_events(const std::vector<Id> &events) const {
  for (const Id event : events) require(events_.contains(event), bad_input, "event {} is missing", event);
}

void Objects::enter(const Order &order) {
  if (order.queue) get<Queue>(order.queue);
  check_events(order.waits);
  if (!order.event) return;
  claim(order.event, event_footprint);
  events_.insert(order.event);
}

void Objects::accept(const Record &record, size_t footprint) {
  std::visit(
      Overloaded{[&](const Device &device) { add(device.id, record, footprint); },
                 [&](const Queue &queue) { add(queue.id, record, footprint, get<Device>(queue.device).id); },
                 [&](const Memory &memory) {
                   check(memory);
                   add(memory.id, record, footprint, memory.parent);
                 },
                 [&](const Sampler &sampler) { add(sampler.id, record, footprint); },
                 [&](const Program &program) {
                   check_program(program);
                   add(program.id, record, footprint);
                 },
                 [&](const Kernel &kernel) { add(kernel.id, record, footprint, get<Program>(kernel.program).id); },
                 [&](const Release &released) { release(released.id); },
                 [&](const Write &write) { check_data(write.data, check(write.to)); },
                 [&](const Read &read) {
                   const uint64_t size = check(read.from);
                   check_data(read.data, read.data.size ? size : 0);
                 },
                 [&](const Copy &copy) { check(copy); }, [&](const Fill &fill) { check(fill); },
                 [&](const Launch &launch) { check(launch); },
                 [&](const Wait &wait) {
                   if (wait.queue) get<Queue>(wait.queue);
                   check_events(wait.events);
                 },
                 [&](const Results &results) {
                   for (const Contents &contents : results.contents)
                     check_data(contents.data, get<Memory>(contents.memory).size);
                 },
                 [](const auto &) {}},
      record);
  std::visit(
      [&](const auto &command) {
        if constexpr (requires { command.order; }) enter(command.order);
      },
      record);
}

} // namespace runnel::capture
