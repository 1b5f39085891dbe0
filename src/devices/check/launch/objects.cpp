#include "devices/check/launch/objects.h"

#include "support/check_options.h"
#include "support/system.h"

#include <sys/mman.h>

#include <algorithm>

namespace runnel::check {
namespace {

using Storage = LiveObject::Storage;

uintptr_t page_of(uintptr_t address) { return address & -system_page_bytes(); }

bool is_mapped_in_process(uintptr_t address) {
  unsigned char residence = 0;
  return mincore(reinterpret_cast<void *>(page_of(address)), 1, &residence) == 0;
}

void place(LiveObject &object, Storage storage, uintptr_t base, uint64_t size, cl_mem_flags flags) {
  object.storage = storage;
  object.record.base = object.key = base;
  object.size = size;
  object.flags = flags;
  if (storage != Storage::System) object.block = block_at(base);
  if (const Block *block = object.block.get()) {
    object.key = block->key + (base - block->begin);
    object.is_freed = block->is_freed;
    object.tracks_writes = !object.is_freed && !object.block->is_all_written();
  }
  if (!checks().memory) {
    object.record.readable = object.record.writable = size;
    return;
  }
  if (storage != Storage::System) object.mapped = mapped_within(base, base + size);
  const bool is_plain = !object.is_freed && object.mapped.empty();
  object.record.readable = is_plain && !(flags & CL_MEM_WRITE_ONLY) ? size : 0;
  object.record.writable = is_plain && !(flags & CL_MEM_READ_ONLY) ? size : 0;
}

/// The application's own memory has no bounds that we know of.
void place_at_address(LiveObject &object, uintptr_t address) {
  if (const std::shared_ptr<Block> block = block_at(address))
    place(object, block->is_svm ? Storage::Svm : Storage::Buffer, block->begin, block->size, block->flags);
  else if (is_mapped_in_process(address))
    place(object, Storage::System, 0, uint64_t{1} << 57, 0);
  object.record.start = address - object.record.base;
}

void note_output(Block &block, const ObjectInfo &argument) {
  block.is_output = true;
  if (argument.is_scattered) block.is_scattered = true;
  if (argument.element_size) block.element_size = argument.element_size;
}

/// For hierarchical parallelism, DPC++ has every work-item build the same copy of the lambda in local memory.
bool is_sycl_kernel_object(const ObjectInfo &info) {
  return info.space == AddressSpace::Local && info.name.starts_with("_ZZ") &&
         info.name.find("_ZTS") != std::string::npos;
}

ByteKey key_of_variable(const void *program, const std::string &name) {
  const size_t hash = std::hash<std::string>{}(name) + reinterpret_cast<uintptr_t>(program) / 16;
  return (ByteKey{1} << 62) + (hash % (1 << 30) << 32);
}

} // namespace

LaunchObjects::LaunchObjects(const KernelMap &map, const compiler::KernelInfo &kernel, const Launch &launch,
                             const void *program, bool tracks_all)
    : fixed_(map.objects.size()), may_use_host_memory_(launch.uses_svm || map.takes_host_pointers) {
  for (uint64_t id = 1; id < fixed_.size(); ++id) {
    LiveObject &object = fixed_[id];
    const ObjectInfo &info = map.objects[id];
    object.record.id = id;
    object.size = info.size;
    object.origin = info.origin;
    object.storage = info.space == AddressSpace::Local ? Storage::Local : Storage::Private;
    if (info.role == ObjectInfo::Role::Argument && info.space != AddressSpace::Private) {
      const compiler::ArgumentInfo &argument = kernel.arguments[id - 1];
      const auto bound = std::ranges::find(launch.memories, id - 1, &Launch::BoundMemory::argument);
      uint64_t value = 0;
      std::memcpy(&value, &launch.arguments[argument.offset], sizeof value);
      bind_argument(object, argument, value, bound == launch.memories.end() ? nullptr : bound->memory.get());
    } else if (info.role == ObjectInfo::Role::Variable && info.space != AddressSpace::Private && !object.is_local()) {
      object.storage = Storage::Variable;
      object.key = key_of_variable(program, info.name);
      may_use_host_memory_ |= info.space == AddressSpace::Global; // It may point to constants of other kernels.
    }
    if (object.block && info.is_written) note_output(*object.block, info);
    if (!object.is_local()) continue;
    object.key = first_local_key + (id << 32);
    if (checks().uninit) object.local_shadow.resize(object.size);
    locals_.push_back(&object);
  }
  choose_tracked(map, tracks_all);
  if (checks().races) find_rivals(map, kernel);
  for (size_t id = 0; id <= kernel.arguments.size(); ++id) records_.push_back(fixed_[id].record);
}

void LaunchObjects::bind_argument(LiveObject &object, const compiler::ArgumentInfo &argument, uint64_t value,
                                  const Memory *memory) {
  object.argument_value = reinterpret_cast<const void *>(value);
  if (argument.kind == compiler::ArgumentKind::Local) {
    object.size = object.record.readable = object.record.writable = value;
    return;
  }
  object.storage = Storage::None;
  object.size = 0;
  if (memory)
    place(object, memory->type() == CL_MEM_OBJECT_BUFFER ? Storage::Buffer : Storage::Image,
          reinterpret_cast<uintptr_t>(memory->data()), memory->size(), memory->flags());
  else if (value && argument.kind == compiler::ArgumentKind::Buffer)
    place_at_address(object, value);
  if (object.is_global() && object.storage != Storage::System) allocated_.push_back(&object);
}

/// What the kernel cannot write needs no shadow, unless another command might write it meanwhile.
void LaunchObjects::choose_tracked(const KernelMap &map, bool tracks_all) {
  std::vector<const LiveObject *> written;
  for (const LiveObject &object : fixed_)
    if (object.is_global() && map.objects[object.record.id].is_written) written.push_back(&object);
  for (LiveObject &object : fixed_) {
    const auto overlaps = [&](const LiveObject *other) { return object.overlaps(*other); };
    const bool may_be_written = tracks_all || map.writes_unknown_objects || std::ranges::any_of(written, overlaps);
    object.tracks_races = checks().races && !is_sycl_kernel_object(map.objects[object.record.id]) &&
                          (object.is_local() || (object.is_global() && may_be_written));
    object.record.reads_are_watched = object.tracks_races || object.tracks_writes;
  }
}

void LaunchObjects::find_rivals(const KernelMap &map, const compiler::KernelInfo &kernel) {
  if (map.finds_objects) return; // A pointer may then be taken for the wrong one of two that overlap.
  const auto is_restrict = [&](const LiveObject *object) {
    return kernel.arguments[object->record.id - 1].type_qualifier & CL_KERNEL_ARG_TYPE_RESTRICT;
  };
  for (LiveObject *writer : allocated_)
    for (LiveObject *other : allocated_)
      if (writer != other && map.objects[writer->record.id].is_written && writer->overlaps(*other) &&
          (is_restrict(writer) || is_restrict(other))) {
        writer->writers.resize(writer->size);
        other->rivals.push_back(writer);
      }
}

bool LaunchObjects::need_general_code() const {
  return std::ranges::any_of(fixed_,
                             [](const LiveObject &object) { return object.record.start || !object.mapped.empty(); });
}

/// Which a pointer has most likely strayed from, or object 0.
const ObjectRecord &LaunchObjects::nearest_argument(uintptr_t address) const {
  const ObjectRecord *nearest = &fixed_[0].record;
  uint64_t least = 1 << 20;
  for (const LiveObject *object : allocated_) {
    const uint64_t base = object->record.base,
                   distance = address < base ? base - address : address - base - object->size;
    if (distance < least) nearest = &object->record;
    least = std::min(least, distance);
  }
  return *nearest;
}

const ObjectRecord &LaunchObjects::find(uintptr_t address) {
  // Of overlapping arguments, the one that forbids least.
  const ObjectRecord *best = nullptr;
  for (const LiveObject *object : allocated_)
    if (const ObjectRecord &record = object->record; address - record.base < object->size)
      if (!best || record.readable + record.writable > best->readable + best->writable) best = &record;
  if (best) return *best;

  const std::lock_guard lock(mutex);
  const std::shared_ptr<Block> block = block_at(address);
  if (!may_use_host_memory_ && !(block && block->is_svm)) return nearest_argument(address);
  // No block starts at an odd address.
  const ObjectRecord *&known = found_by_address_[block ? block->begin : page_of(address) + 1];
  if (known) return *known;
  LiveObject object{.tracks_races = checks().races, .record = {.id = size()}};
  place_at_address(object, address);
  if (object.storage == Storage::None) return *(known = &fixed_[0].record);
  if (object.storage == Storage::System && !found_.empty() && found_.back().storage == Storage::System)
    return *(known = &found_.back().record);
  return *(known = &found_.emplace_back(std::move(object)).record);
}

void LaunchObjects::begin_group() {
  for (LiveObject *object : locals_) std::ranges::fill(object->local_shadow, object->origin);
}

} // namespace runnel::check
