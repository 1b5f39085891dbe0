#include "analysis/layout/layout.h"

#include "analysis/layout/comparison.h"
#include "analysis/layout/host_compiler.h"
#include "analysis/source_file.h"
#include "analysis/target.h"
#include "analysis/views.h"
#include "support/error.h"
#include "targets/cpu/codegen.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

namespace runnel::analysis {
namespace {

struct Pairing {
  Record device;
  std::optional<Record> host;
  std::optional<Difference> difference;
};

std::optional<Record> find_named(const std::vector<Record> &records, const std::vector<std::string> &names) {
  for (const bool exactly : {true, false})
    for (const Record &record : records)
      for (const StringRef name : record.names)
        if (any_of(names, [&](StringRef wanted) { return exactly ? name == wanted : name.equals_insensitive(wanted); }))
          return record;
  return std::nullopt;
}

std::vector<Pairing> device_records(const Request &request, std::string &messages) {
  const BuiltFile file = build_file(request, find_target(request.target)->dialect(), true, messages);
  std::vector<Record> records = read_records(cpu::generate_variables(*file.unit));
  std::erase_if(records, [](const Record &record) { return record.file.starts_with("/<runnel>/"); });
  std::ranges::sort(records, {}, [](const Record &record) { return std::tie(record.file, record.line, record.names); });
  if (const std::string wanted = StringRef(request.only).split('=').first.str(); !wanted.empty()) {
    const std::optional<Record> found = find_named(records, {wanted});
    require(found.has_value(), CL_INVALID_VALUE, "{} has no struct '{}'", request.file, wanted);
    records = {*found};
  }
  return {records.begin(), records.end()};
}

/// Structs that share no name are paired if they are the only ones left.
void pair_leftovers(std::vector<Pairing> &pairings, std::vector<Record> host, const std::string &header) {
  std::erase_if(host, [&](const Record &record) {
    return record.file != header ||
           any_of(pairings, [&](const Pairing &pairing) { return pairing.host && pairing.host->type == record.type; });
  });
  const auto is_left = [](const Pairing &pairing) { return !pairing.host; };
  if (host.size() == 1 && count_if(pairings, is_left) == 1) find_if(pairings, is_left)->host = host[0];
}

void pair_with_host(std::vector<Pairing> &pairings, const Request &request, std::string &messages) {
  std::vector<Record> records = read_records(compile_host_header(request, messages));
  const std::string header = full_path({}, request.host_header),
                    named = StringRef(request.only).split('=').second.str();
  // A compiler of conda's has that folder in a sysroot.
  const auto is_systems = [](std::string_view file) { return file.find("/usr/include/") != std::string_view::npos; };
  if (named.empty() && !is_systems(header))
    std::erase_if(records, [&](const Record &record) { return is_systems(record.file); });
  for (Pairing &pairing : pairings)
    pairing.host = find_named(records, named.empty() ? pairing.device.names : std::vector{named});
  if (named.empty()) pair_leftovers(pairings, std::move(records), header);
  for (Pairing &pairing : pairings)
    if (pairing.host) pairing.difference = first_difference(*pairing.device.type, *pairing.host->type);
  require(any_of(pairings, [](const Pairing &pairing) { return pairing.host; }), CL_INVALID_VALUE,
          "{} and {} have no struct of the same name; pair two with --struct DEVICE_NAME=HOST_NAME", request.file,
          request.host_header);
}

/// The bytes that follow each member and belong to none.
std::vector<uint64_t> padding_of(const Type &record) {
  std::vector<uint64_t> padding;
  uint64_t end = 0;
  for (const auto &[index, member] : enumerate(record.members)) {
    end = std::max(end, member.offset + member.type->size);
    const uint64_t next = index + 1 < record.members.size() ? record.members[index + 1].offset : record.size;
    padding.push_back(next > end ? next - end : 0);
  }
  return padding;
}

std::string table_of(const Record &record, std::string_view side) {
  const Type &type = *record.type;
  const std::vector<uint64_t> padding = padding_of(type);
  std::string text =
      fmt::format("{} {} on the {}, at {}:{}: size {} bytes, {} of them padding\n  offset   size  member\n",
                  type.kind == Type::Union ? "union" : "struct", record.names[0], side, shown_path(record.file),
                  record.line, type.size, sum_of(padding));
  for (const auto &[member, gap] : zip(type.members, padding)) {
    text += fmt::format("  {:6} {:6}  {} {}\n", member.offset, member.type->size, member.type->name, member.name);
    const uint64_t gap_end = &member == &type.members.back() ? type.size : (&member + 1)->offset;
    if (gap) text += fmt::format("  {:6} {:6}  (padding)\n", gap_end - gap, gap);
  }
  return text;
}

std::string as_text(const Pairing &pairing, bool compares) {
  std::string text = table_of(pairing.device, "device");
  if (!pairing.host) return compares ? text + "The host's header has no struct of this name.\n" : text;
  text += table_of(*pairing.host, "host");
  if (!pairing.difference) return text + "The layouts match.\n";
  const auto &[member, what, fix] = *pairing.difference;
  return text + (member.empty()
                     ? fmt::format("The members agree, but the sizes differ: it {}.\nFix: {}.\n", what, fix)
                     : fmt::format("The first member that differs is '{}', which {}.\nFix: {}.\n", member, what, fix));
}

json::Object as_json(const Record &record) {
  json::Array members;
  for (const auto &[member, gap] : zip(record.type->members, padding_of(*record.type)))
    members.push_back(json::Object{{"name", valid_text(member.name)},
                                   {"type", valid_text(member.type->name)},
                                   {"offset", member.offset},
                                   {"size", member.type->size},
                                   {"padding_after", gap}});
  return json::Object{{"name", valid_text(record.names[0])},
                      {"file", valid_text(shown_path(record.file))},
                      {"line", record.line},
                      {"size", record.type->size},
                      {"members", std::move(members)}};
}

std::string as_json(const std::vector<Pairing> &pairings) {
  json::Array structs;
  for (const auto &[device, host, difference] : pairings) {
    json::Object entry = as_json(device);
    if (host) entry["host"] = as_json(*host);
    if (difference)
      entry["difference"] = json::Object{{"member", valid_text(difference->member)},
                                         {"what", valid_text(difference->what)},
                                         {"fix", valid_text(difference->fix)}};
    structs.push_back(std::move(entry));
  }
  return formatv("{0:2}\n", json::Value(json::Object{{"version", 1}, {"structs", std::move(structs)}}));
}

} // namespace

void show_layouts(const Request &request, Answer &answer) {
  std::vector<Pairing> pairings = device_records(request, answer.messages);
  const bool compares = !request.host_header.empty();
  if (compares) pair_with_host(pairings, request, answer.messages);
  answer.status = any_of(pairings, [](const Pairing &pairing) { return pairing.difference; });
  if (request.output == Output::LayoutJson) {
    answer.output = as_json(pairings);
    return;
  }
  for (const Pairing &pairing : pairings)
    answer.output += (answer.output.empty() ? "" : "\n") + as_text(pairing, compares);
  if (pairings.empty()) answer.output = request.file + " has no struct.\n";
}

} // namespace runnel::analysis
