#include "devices/check/launch/launch_reports.h"

#include "protocol/image_descriptor.h"
#include "support/check_options.h"
#include "support/text.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace runnel::check {
namespace {

using Action = Site::Action;
using Storage = LiveObject::Storage;

std::string bytes(uint64_t count) { return counted(count, "byte"); }

const char *name_of_space(AddressSpace space) {
  static constexpr const char *names[] = {"private", "global", "constant", "local", "generic"};
  return names[space];
}

const char *name_of_storage(Storage storage) {
  static constexpr const char *names[] = {
      "a pointer to no object", "a value", "local memory", "a variable", "a buffer", "an image", "an SVM allocation",
      "the host's own memory"};
  return names[static_cast<size_t>(storage)];
}

std::string name_of_access(const Site &site, bool writes) {
  if (site.is_atomic) return writes ? "atomic update" : "atomic read";
  return fmt::format("{}{}", site.is_of_copy ? "async copy's " : "", writes ? "write" : "read");
}

std::string written_as(Notation notation, uint64_t value) {
  static constexpr const char *channel_types[] = {
      "SNORM_INT8",       "SNORM_INT16", "UNORM_INT8",   "UNORM_INT16",  "UNORM_SHORT_565",   "UNORM_SHORT_555",
      "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",     "UNSIGNED_INT16",
      "UNSIGNED_INT32",   "HALF_FLOAT",  "FLOAT",        "UNORM_INT24",  "UNORM_INT_101010_2"};
  if (notation == Notation::Signed) return std::to_string(static_cast<int64_t>(value));
  if (notation == Notation::ChannelType && value - CL_SNORM_INT8 < std::size(channel_types))
    return fmt::format("CL_{}", channel_types[value - CL_SNORM_INT8]);
  if (notation != Notation::Real) return std::to_string(value);
  const auto real = std::bit_cast<double>(value);
  if (std::isnan(real)) return "NaN";
  return static_cast<float>(real) == real ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
}

Size3 unflatten(uint64_t index, const Size3 &size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

/// The site of the barrier that would have ordered an access with those that race with it now, but for its flags.
std::optional<uint32_t> wrong_fence(const Timeline &timeline, Trace earlier) {
  return (earlier.stamp() & timeline.copier()) == timeline.copier() ? std::nullopt
                                                                    : timeline.barrier_after(earlier.stamp());
}

/// Why nothing orders two accesses, and what would.
std::pair<std::string, std::string> explain_race(const Timeline &timeline, Trace later, Trace earlier, bool is_local) {
  const std::string fence = is_local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
  const unsigned item = timeline.author(later.stamp()).item, other = timeline.author(earlier.stamp()).item;
  const bool is_same_group = timeline.is_of_this_group(earlier.stamp());
  if (wrong_fence(timeline, earlier))
    return {"within a work-group, across a barrier with the wrong fence",
            fmt::format("add {} to the barrier between them", fence)};
  if (later.is_atomic() && earlier.is_atomic())
    return {"between work-groups, in atomics whose scope is one group", "give both atomics memory_scope_device"};
  if (later.is_atomic() || earlier.is_atomic())
    return {fmt::format("between an atomic and a plain access {}",
                        is_same_group ? "within a work-group" : "of different work-groups"),
            is_same_group ? fmt::format("make both accesses atomic, or put barrier({}) between them", fence)
                          : "make both accesses atomic, or move the plain one into a launch of its own"};
  if (!is_same_group)
    return {"between work-groups", "no barrier orders different groups: give each work-item its own elements, use "
                                   "atomics (with a fence, to hand data over), or split the kernel into two launches"};
  if (other == timeline.copier())
    return {"with an async copy", "call wait_group_events before using the copy's memory"};
  if (item == timeline.copier()) return {"with an async copy", fmt::format("put barrier({}) before the copy", fence)};
  if (later.writes() && earlier.writes() && later.slot() == earlier.slot())
    return {"within a work-group", "give each work-item its own elements, let only one write, or use an atomic"};
  return {"within a work-group", fmt::format("put barrier({}) between the two accesses, or give each work-item its own "
                                             "elements; not even neighbours are sure to run in lock step",
                                             fence)};
}

} // namespace

LaunchReports::~LaunchReports() {
  try {
    for (const auto &[key, tally] : tallies_) report_repeats(tally.id, tally.repeats);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): only counts are lost.
  }
}

void LaunchReports::once(const Key &key, const auto &fill) {
  if (const auto known = tallies_.find(key); known != tallies_.end()) {
    ++known->second.repeats;
    return;
  }
  Finding finding{.kind = std::get<Kind>(key), .kernel = map_.kernel, .enqueued_at = enqueued_at_.with_lines()};
  fill(finding);
  tallies_[key] = {report(finding)};
}

Size3 LaunchReports::group_id(uint64_t group) const {
  Size3 counts;
  for (size_t d = 0; d < 3; ++d) counts[d] = (range_.global[d] - 1) / range_.local[d] + 1;
  return unflatten(group, counts);
}

Size3 LaunchReports::group_size(uint64_t group) const {
  Size3 size = group_id(group);
  for (size_t d = 0; d < 3; ++d) size[d] = std::min(range_.local[d], range_.global[d] - size[d] * range_.local[d]);
  return size;
}

WorkItem LaunchReports::work_item(uint64_t global_item) const {
  WorkItem item{.global_id = unflatten(global_item, range_.global), .has_group = range_.local[0] != 0};
  for (size_t d = 0; d < 3; ++d) {
    if (item.has_group) item.local_id[d] = item.global_id[d] % range_.local[d];
    if (item.has_group) item.group_id[d] = item.global_id[d] / range_.local[d];
    item.global_id[d] += range_.offset[d];
  }
  return item;
}

/// An async copy counts as its group's first work-item.
WorkItem LaunchReports::work_item(Timeline::Author who) const {
  const Size3 size = group_size(who.group);
  WorkItem item{{}, unflatten(who.item < volume(size) ? who.item : 0, size), group_id(who.group), true};
  for (size_t d = 0; d < 3; ++d)
    item.global_id[d] = range_.offset[d] + item.group_id[d] * range_.local[d] + item.local_id[d];
  return item;
}

Location LaunchReports::at(uint64_t site, std::string label, std::optional<WorkItem> item) const {
  return {std::move(label), map_.stack_at(map_.sites[site].place, CallPath::of(path_)), item};
}

std::string LaunchReports::name_of(uint64_t object) const {
  if (object >= map_.objects.size()) return name_of_storage(objects_[object].storage);
  const ObjectInfo &info = map_.objects[object];
  if (info.role == ObjectInfo::Role::Result) return "the result of " + info.name;
  return info.name.empty() ? fmt::format("a {} variable", name_of_space(info.space)) : fmt::format("'{}'", info.name);
}

Subject LaunchReports::describe(uint64_t object) const {
  const LiveObject &live = objects_[object];
  const bool has_size = live.storage != Storage::None && live.storage != Storage::System;
  const std::string storage = name_of_storage(live.storage) + (has_size ? " of " + bytes(live.size) : "");
  const uint64_t size = has_size ? live.size : 0;
  if (object >= map_.objects.size()) return {"", "the pointer came from memory, and leads to " + storage, {}, size};
  const ObjectInfo &info = map_.objects[object];
  if (info.role == ObjectInfo::Role::Argument) {
    const bool is_null = live.storage == Storage::None && !live.argument_value;
    return {info.name,
            fmt::format("'{}' is argument {} ({}), {}", info.name, object - 1, kernel_.arguments[object - 1].type_name,
                        is_null ? "a null pointer" : storage),
            object - 1, size};
  }
  if (info.role == ObjectInfo::Role::Result)
    return {info.name, name_of(object) + " is undefined where it refers to no active work-item of the sub-group"};
  const Frame &declared = map_.places[info.place].frame;
  return {info.name,
          fmt::format("{} takes {} of {} memory{}", name_of(object), bytes(size), name_of_space(info.space),
                      declared.line ? ", and is declared at " + place_of(declared) : ""),
          {},
          size};
}

std::optional<Kind> LaunchReports::diagnose(const Fault &fault) const {
  constexpr uint64_t near_null = 1 << 20;
  const LiveObject &object = objects_[fault.object];
  const Site &site = map_.sites[fault.site];
  const bool writes = site.action == Action::Write;
  const auto offset = static_cast<uint64_t>(fault.offset);
  if (object.storage == Storage::None) {
    const bool is_null = fault.object ? !object.argument_value : offset + near_null < 2 * near_null;
    return is_null ? Kind::NullPointer : Kind::InvalidPointer;
  }
  if (object.is_freed) return Kind::UseAfterFree;
  if (fault.member || offset > object.size || fault.size > object.size - offset) return Kind::OutOfBounds;
  if (!checks().memory) return std::nullopt;
  const bool is_constant =
      fault.object < map_.objects.size() && map_.objects[fault.object].space == AddressSpace::Constant;
  if (writes && (object.flags & CL_MEM_READ_ONLY || is_constant)) return Kind::ReadOnly;
  if ((!writes || site.needs_reading) && object.flags & CL_MEM_WRITE_ONLY) return Kind::WriteOnly;
  for (const MappedSpan &span : object.mapped)
    if (span.forbids(object.record.base + offset, fault.size, writes)) return Kind::Mapped;
  if (offset % site.alignment != 0 || fault.vector_offset % site.vector_alignment != 0) return Kind::Misaligned;
  return std::nullopt;
}

void LaunchReports::explain_overrun(const Fault &fault, const std::string &access, Finding &finding) const {
  const uint64_t size = objects_[fault.object].size;
  finding.fix = "keep the index within the array";
  if (fault.member) {
    const ObjectInfo &member = map_.objects[fault.member];
    finding.message =
        fmt::format("out-of-bounds {} at offset {} of {} in {}; the array has {}", access, fault.member_offset,
                    member.role == ObjectInfo::Role::Row ? "a row"
                    : member.name.empty()                ? "an array"
                                                         : fmt::format("the array '{}'", member.name),
                    name_of(fault.object), bytes(member.size));
    return;
  }
  finding.message = fmt::format("out-of-bounds {} at offset {} of {}, which has {}", access, fault.offset,
                                name_of(fault.object), bytes(size));
  if (fault.offset % static_cast<int64_t>(fault.size) == 0 && size % fault.size == 0)
    finding.notes.push_back(fmt::format("in units of the access, that is element {} of {}",
                                        fault.offset / static_cast<int64_t>(fault.size), size / fault.size));
  if (!finding.subject->argument || objects_[fault.object].storage == Storage::Private) return;
  finding.fix = objects_[fault.object].is_local()
                    ? "keep the index within the array, or give clSetKernelArg a larger size (which is in bytes)"
                    : "test the index against the number of elements, as the global size may be rounded up, or make "
                      "the buffer larger";
  const uint64_t element = map_.objects[fault.object].element_size;
  if (!element || size % element == 0) return;
  finding.notes.push_back(fmt::format("{} is not a multiple of {}, the size of an element on the device: a sign of a "
                                      "layout mismatch between host and device",
                                      bytes(size), element));
  finding.fix = "give the host's type the device's layout, in which a 3-vector has the size and alignment of a "
                "4-vector; `runnel layout` shows both";
}

void LaunchReports::explain(const Fault &fault, Finding &finding) const {
  const Site &site = map_.sites[fault.site];
  const std::string access = name_of_access(site, site.action == Action::Write) + " of " + bytes(fault.size);
  const std::string name = name_of(fault.object),
                    place = fmt::format("{} at offset {} of {}", access, fault.offset, name);
  const auto say = [&](std::string message, std::string fix) {
    finding.message = std::move(message);
    finding.fix = std::move(fix);
  };
  switch (finding.kind) {
  case Kind::NullPointer:
    return say(access + " through a null pointer", fault.object
                                                       ? "pass a buffer for the argument, or test it against null"
                                                       : "set the pointer on every path, or test it against null");
  case Kind::InvalidPointer:
    return say(
        fmt::format("{} through the invalid pointer {:#x}", access, static_cast<uint64_t>(fault.offset)),
        "set the pointer before it is used; a pointer may come from the host only as shared virtual memory, which "
        "needs OpenCL C 2.0 or later");
  case Kind::UseAfterFree:
    return say(place + ", which has been freed", "wait for the launch before clSVMFree, or use clEnqueueSVMFree");
  case Kind::ReadOnly:
    return say(place + ", which is read-only", "create the memory with CL_MEM_READ_WRITE rather than CL_MEM_READ_ONLY");
  case Kind::WriteOnly:
    return say(place + ", which is write-only",
               "create the memory with CL_MEM_READ_WRITE rather than CL_MEM_WRITE_ONLY");
  case Kind::Mapped: return say(place + ", which the host has mapped", "unmap the region before the launch");
  case Kind::Misaligned:
    return say(site.vector_alignment > 1
                   ? fmt::format("misaligned {}, in a vector at offset {}; its type needs a multiple of {}", place,
                                 fault.vector_offset, site.vector_alignment)
                   : fmt::format("misaligned {}; its type needs a multiple of {}", place, site.alignment),
               "use vloadn and vstoren, or copy the bytes, in place of casting the pointer");
  default: return explain_overrun(fault, access, finding);
  }
}

bool LaunchReports::bad_access(const Fault &fault) {
  const std::optional<Kind> kind = fault.size ? diagnose(fault) : std::nullopt;
  if (kind && checks().memory)
    once({*kind, fault.site, std::min<uint64_t>(fault.object, map_.objects.size()), 0}, [&](Finding &finding) {
      const Site &site = map_.sites[fault.site];
      finding.locations = {
          at(fault.site, name_of_access(site, site.action == Action::Write), work_item(fault.global_item))};
      finding.distinction = finding.locations[0].label;
      if (fault.object) finding.subject = describe(fault.object);
      explain(fault, finding);
    });
  return kind.has_value();
}

void LaunchReports::bad_texel(uint64_t site, uint64_t global_item, const void *image, std::array<int32_t, 3> at) {
  uint64_t object = kernel_.arguments.size();
  while (object && objects_[object].argument_value != image) --object;
  once({Kind::OutOfBounds, site, object, 1}, [&](Finding &finding) {
    const bool writes = map_.sites[site].action == Action::Write;
    const auto &size = static_cast<const ImageDescriptor *>(image)->size;
    finding.message =
        fmt::format("out-of-bounds {} of texel ({}, {}, {}) of image {}, which has {} x {} x {}",
                    writes ? "write" : "read", at[0], at[1], at[2], name_of(object), size[0], size[1], size[2]);
    finding.locations = {this->at(site, map_.sites[site].function, work_item(global_item))};
    finding.subject = describe(object);
    finding.fix = writes ? "test the coordinates against get_image_width and get_image_height"
                         : "test the coordinates, or read through a sampler with CLK_ADDRESS_CLAMP_TO_EDGE";
  });
}

void LaunchReports::broken_rule(uint64_t site, uint64_t global_item, std::array<uint64_t, Rule::most_values> values) {
  const Site &about = map_.sites[site];
  const Rule &rule = about.rule;
  // An infinity spreads to all that is computed from it, so only the launch's first is news.
  once({rule.kind, rule.kind == Kind::NonFinite ? 0 : site, 0, 0}, [&](Finding &finding) {
    const auto shown = [&](size_t index) { return written_as(rule.notations[index], values[index]); };
    finding.message = fmt::format(fmt::runtime(rule.message), shown(0), shown(1), shown(2));
    finding.locations = {at(site,
                            !about.function.empty()             ? about.function
                            : rule.kind == Kind::DivisionByZero ? "division"
                                                                : "operation",
                            work_item(global_item))};
    finding.fix = rule.fix;
    if (!about.function.empty()) finding.distinction = rule.fix;
  });
}

std::map<uint32_t, FindingId> LaunchReports::broken_rules() const {
  std::map<uint32_t, FindingId> rules;
  for (const auto &[key, tally] : tallies_) {
    const uint64_t site = std::get<1>(key);
    if (site >= map_.sites.size() || map_.sites[site].action != Action::Compute) continue;
    if (const Rule &rule = map_.sites[site].rule; rule.kind == std::get<Kind>(key) && rule.kind != Kind::NonFinite)
      rules[rule.number] = tally.id;
  }
  return rules;
}

void LaunchReports::check_image_arguments(const Launch &launch) {
  const auto qualifier = [&](const Launch::BoundMemory &bound) {
    return kernel_.arguments[bound.argument].access_qualifier;
  };
  for (const Launch::BoundMemory &second : launch.memories)
    for (const Launch::BoundMemory &first : std::span(launch.memories.data(), &second)) {
      if (first.memory.get() != second.memory.get() || qualifier(first) == qualifier(second)) continue;
      once({Kind::ImageAlias, 0, first.argument, second.argument}, [&](Finding &finding) {
        finding.message = fmt::format("one image is passed as both {} and {}, whose access qualifiers differ",
                                      name_of(first.argument + 1), name_of(second.argument + 1));
        finding.locations = {{"launch of the kernel", map_.stack_at(map_.declaration)}};
        finding.subject = describe(second.argument + 1);
        finding.fix = "write to a second image, or pass the image once as read_write";
      });
    }
}

void LaunchReports::uninitialised(Actor actor, Origin origin, uint64_t object, uint64_t offset) {
  once({Kind::Uninitialised, actor.site, origin, object != 0}, [&](Finding &finding) {
    const Site &site = map_.sites[actor.site];
    const bool is_branch = site.action == Action::Branch;
    finding.message = object ? fmt::format("uninitialised value written to global memory, at offset {} of {}", offset,
                                           name_of(object))
                      : is_branch                      ? "branch on an uninitialised value"
                      : site.action == Action::Operand ? "uninitialised value passed to " + site.function
                                                       : "address computed from an uninitialised value";
    finding.locations = {at(actor.site,
                            is_branch                        ? "branch"
                            : site.action == Action::Operand ? "call"
                                                             : name_of_access(site, site.action == Action::Write),
                            work_item(actor.who))};
    finding.distinction = object ? "value" : "";
    if (object) finding.subject = describe(object);
    finding.fix = "give it a value on every path before it is used";
    if (origin >= map_.object_of_origin.size()) return;
    const uint64_t source = map_.object_of_origin[origin];
    const ObjectInfo &info = map_.objects[source];
    finding.message += "; it comes from " + name_of(source);
    finding.distinction += info.name;
    const bool is_result = info.role == ObjectInfo::Role::Result;
    if (info.place)
      finding.locations.push_back(
          {name_of(source) + (is_result ? " is undefined here" : " is declared here"), map_.stack_at(info.place)});
    if (is_result)
      finding.fix = "use the result only where it comes from a work-item that the sub-group has, and that is active";
    if (!object)
      finding.subject = describe(source);
    else if (source != object && !info.place)
      finding.notes.push_back(describe(source).description);
    if (info.space == AddressSpace::Local)
      finding.fix = "local memory starts undefined in each group: write it, and pass a barrier, before reading it";
    if (objects_[source].is_global())
      finding.fix = "a new buffer holds no data: write or fill it first, or create it with CL_MEM_COPY_HOST_PTR";
  });
}

void LaunchReports::race(const Timeline &timeline, uint64_t object, uint64_t offset, Trace later, Trace earlier) {
  const bool is_local = objects_[object].is_local();
  const std::optional<uint32_t> barrier = wrong_fence(timeline, earlier);
  once(barrier ? Key{Kind::DataRace, *barrier, ~uint64_t{0}, is_local}
               : Key{Kind::DataRace, later.slot(), earlier.slot(), std::min<uint64_t>(object, map_.objects.size())},
       [&](Finding &finding) {
         const auto [how, fix] = explain_race(timeline, later, earlier, is_local);
         finding.message = fmt::format("{}-write data race {}, on {} memory at offset {} of {}",
                                       later.writes() && earlier.writes() ? "write" : "read", how,
                                       is_local ? "local" : "global", offset, name_of(object));
         for (const Trace trace : {later, earlier}) {
           const Site site =
               trace.slot() ? map_.sites[map_.site_of_slot[trace.slot()]] : Site{.is_atomic = trace.is_atomic()};
           finding.locations.push_back(
               {(finding.locations.empty() ? "" : "earlier ") + name_of_access(site, trace.writes()),
                map_.stack_of_slot(trace.slot(), finding.locations.empty() ? CallPath::of(path_) : CallPath{}),
                work_item(timeline.author(trace.stamp()))});
         }
         finding.subject = describe(object);
         finding.fix = fix;
         if (barrier) {
           finding.cause = map_.places[map_.sites[*barrier].place].frame;
           finding.notes.push_back("the barrier is at " + place_of(*finding.cause));
         } else if (const Stack &write = finding.locations[earlier.writes()].stack;
                    later.writes() != earlier.writes() && !write.empty()) {
           // One missing barrier leaves a write unordered with all the reads of it.
           finding.cause = write[0];
           finding.distinction = how + finding.subject->name;
         }
       });
}

void LaunchReports::alias(Actor actor, uint64_t object, uint64_t offset, uint64_t rival, unsigned slot) {
  once({Kind::RestrictAlias, 0, object, rival}, [&](Finding &finding) {
    const Site &site = map_.sites[actor.site];
    const std::string access = name_of_access(site, site.action == Action::Write);
    finding.message =
        fmt::format("{} at offset {} of {}, which the launch has written through {}; one of them is restrict", access,
                    offset, name_of(object), name_of(rival));
    finding.locations = {at(actor.site, access, work_item(actor.who)), {"earlier write", map_.stack_of_slot(slot)}};
    finding.subject = describe(object);
    finding.fix = "pass separate buffers, or drop `restrict`";
  });
}

void LaunchReports::divergence(Actor actor, std::string_view message, std::string_view fix,
                               std::optional<Actor> other) {
  if (!checks().divergence) return;
  const Site &site = map_.sites[actor.site];
  const bool is_of_copy = site.action == Action::Copy || site.action == Action::Wait;
  once({is_of_copy ? Kind::AsyncCopy : Kind::BarrierDivergence, actor.site, std::hash<std::string_view>{}(fix), 0},
       [&](Finding &finding) {
         finding.message = message;
         finding.fix = finding.distinction = fix;
         finding.locations = {at(actor.site, site.function + " reached", work_item(actor.who))};
         if (other && other->site < map_.sites.size())
           finding.locations.push_back(
               at(other->site, map_.sites[other->site].function + " reached", work_item(other->who)));
         else if (other)
           finding.locations.push_back({"not reached", {}, work_item(other->who)});
       });
}

} // namespace runnel::check
