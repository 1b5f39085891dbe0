#include "analysis/layout/comparison.h"

#include "support/padding_names.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace runnel::analysis {
namespace {

using Member = Type::Member;
using Found = std::optional<Difference>;

/// Whether the host's type has a number of this kind and size at the offset.
bool holds(const Type &host, uint64_t offset, const Type &number) {
  if (offset >= host.size) return false;
  if (host.element) return host.element->size && holds(*host.element, offset % host.element->size, number);
  if (!host.is_record()) return offset == 0 && host.kind == number.kind && host.size == number.size;
  return llvm::any_of(host.members,
                      [&](const Member &part) { return holds(*part.type, offset - part.offset, number); });
}

/// Whether each number of the device's type, placed at the offset, is one of the host's too.
bool covers(const Type &host, uint64_t offset, const Type &device) {
  const auto covers_member = [&](const Member &part) { return covers(host, offset + part.offset, *part.type); };
  if (device.kind == Type::Union) return device.members.empty() || llvm::any_of(device.members, covers_member);
  if (device.kind == Type::Struct) return llvm::all_of(device.members, covers_member);
  if (!device.element) return holds(host, offset, device);
  constexpr uint64_t enough = 16; // The rest repeat these.
  for (uint64_t index = 0; index < device.count;
       index = index < enough ? index + 1 : std::max(index + 1, device.count - 1))
    if (!covers(host, offset + index * device.element->size, *device.element)) return false;
  return true;
}

/// With the members of anonymous structs and of base classes as its own.
std::vector<Member> members_of(const Type &record, uint64_t offset = 0) {
  std::vector<Member> members;
  for (const Member &member : record.members) {
    if (member.name.empty() && member.type->kind == Type::Struct)
      llvm::append_range(members, members_of(*member.type, offset + member.offset));
    else
      members.push_back({member.name, offset + member.offset, member.type});
  }
  return members;
}

const Member *named(const std::vector<Member> &members, const std::string &name) {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() || name.empty() ? nullptr : &*found;
}

/// With the types of <CL/cl.h>, which have the device's size and alignment.
std::string host_declaration(const Type &type, const std::string &name) {
  if (type.kind == Type::Array) return host_declaration(*type.element, fmt::format("{}[{}]", name, type.count));
  if (type.is_record()) return fmt::format("{} {}", type.name, name);
  const Type &number = type.element ? *type.element : type;
  const llvm::StringRef spelling = number.name;
  constexpr const char *integers[] = {"char", "short", "int", "long"};
  const bool is_unsigned = spelling.starts_with("u") || spelling.ends_with("*") || spelling == "size_t";
  const std::string word = spelling == "half" ? "half"
                           : number.kind == Type::Real
                               ? (number.size == 4 ? "float" : "double")
                               : (is_unsigned ? "u" : "") + std::string(integers[llvm::Log2_64(number.size) % 4]);
  return fmt::format("cl_{}{} {}", word, type.element ? std::to_string(type.count) : "", name);
}

std::string declare(const Member &device) {
  return fmt::format("declare it on the host as `{};`", host_declaration(*device.type, device.name));
}

Difference misplaced(const Member &device, const Member &host) {
  Difference found{device.name,
                   fmt::format("is at offset {} on the device and {} on the host", device.offset, host.offset)};
  const Type *inner = device.type.get();
  while (inner->kind == Type::Array) inner = inner->element.get();
  if (device.offset < host.offset)
    found.fix =
        fmt::format("give the host's members the device's order and sizes, or add {} bytes before it on the device",
                    host.offset - device.offset);
  else if (inner->kind == Type::Vector && !llvm::StringRef(host.type->name).starts_with("cl_"))
    found.fix = fmt::format("{}, as a {} takes {} bytes and is aligned to {}", declare(device), inner->name,
                            inner->size, inner->size);
  else
    found.fix = fmt::format(
        "give the host's members the device's order, sizes and packing, or add `char padding[{}];` before it",
        device.offset - host.offset);
  return found;
}

Found inside(const std::string &path, Found found) {
  if (found) found->member = found->member.empty() ? path : path + "." + found->member;
  return found;
}

Found compare_member(const Member &device, const Member &host, const Type &host_record) {
  if (device.offset != host.offset) return misplaced(device, host);
  const Type *ours = device.type.get(), *theirs = host.type.get();
  std::string path = device.name;
  for (; ours->kind == Type::Array && theirs->kind == Type::Array && ours->count == theirs->count; path += "[0]") {
    ours = ours->element.get();
    theirs = theirs->element.get();
  }
  if (ours->kind == Type::Struct && theirs->kind == Type::Struct) return inside(path, first_difference(*ours, *theirs));
  // A vector may be spread over several of the host's members, but an array is one.
  const bool is_whole =
      device.type->kind != Type::Array || host.type->kind != Type::Array || device.type->size == host.type->size;
  if (is_whole && covers(host_record, device.offset, *device.type)) return std::nullopt;
  return Difference{device.name,
                    fmt::format("is {} ({} bytes) on the device and {} ({} bytes) on the host", device.type->name,
                                device.type->size, host.type->name, host.type->size),
                    declare(device)};
}

Found compare_members(const Type &device, const Type &host) {
  const std::vector<Member> ours = members_of(device), theirs = members_of(host);
  const auto is_only_hosts = [&](const Member &member) {
    return !named(ours, member.name) && !is_name_of_padding(member.name);
  };
  auto next = theirs.begin();
  const Member *too_short = nullptr; // The last member, if it is a vector that the host gives less room.
  for (const Member &member : ours) {
    const Member *twin = named(theirs, member.name);
    const bool faces_data = llvm::any_of(
        theirs, [&](const Member &other) { return other.offset == member.offset && is_only_hosts(other); });
    if (!twin && is_name_of_padding(member.name) && !faces_data) continue;
    while (!twin && next != theirs.end() && !named(ours, next->name) && is_name_of_padding(next->name)) ++next;
    if (!twin && next != theirs.end() && is_only_hosts(*next)) twin = &*next;
    if (!twin) return Difference{member.name, "is missing on the host", declare(member)};
    Found found = compare_member(member, *twin, host);
    if (found && too_short && twin->offset < member.offset)
      found->fix = fmt::format("declare the member before it on the host as `{};`, as a {} takes {} bytes",
                               host_declaration(*too_short->type, too_short->name), too_short->type->name,
                               too_short->type->size);
    if (found) return found;
    too_short = member.type->kind == Type::Vector && twin->type->size < member.type->size ? &member : nullptr;
    while (next != theirs.end() && next->offset < member.offset + member.type->size) ++next;
  }
  const auto extra = std::find_if(next, theirs.end(), is_only_hosts);
  if (extra == theirs.end() || host.size == device.size) return std::nullopt;
  return Difference{extra->name, "is missing on the device",
                    "add it to the device's struct, or take it from the host's"};
}

} // namespace

std::optional<Difference> first_difference(const Type &device, const Type &host) {
  if (Found found = compare_members(device, host)) return found;
  if (device.size == host.size) return std::nullopt;
  Difference found{"", fmt::format("takes {} bytes on the device and {} on the host", device.size, host.size),
                   fmt::format("end the {}'s struct with `char padding[{}];`",
                               device.size > host.size ? "host" : "device",
                               llvm::AbsoluteDifference(device.size, host.size))};
  return found;
}

} // namespace runnel::analysis
