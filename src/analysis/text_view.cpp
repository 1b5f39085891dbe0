#include "analysis/source_file.h"
#include "analysis/views.h"
#include "support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/JSON.h>

namespace runnel::analysis {
namespace {

std::string declaration_of(const compiler::ArgumentInfo &argument) {
  std::string text;
  if (argument.kind == compiler::ArgumentKind::Local) text = "local ";
  if (argument.kind == compiler::ArgumentKind::Buffer)
    text = argument.address_qualifier == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant "
           : argument.type_qualifier & CL_KERNEL_ARG_TYPE_CONST         ? "global const "
                                                                        : "global ";
  if (argument.kind == compiler::ArgumentKind::Image)
    text = argument.access_qualifier == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? "read_only "
           : argument.access_qualifier == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only "
                                                                          : "read_write ";
  text += fmt::format("{} {}", argument.type_name, argument.name);
  return argument.kind == compiler::ArgumentKind::Value ? fmt::format("{} ({} bytes)", text, argument.size) : text;
}

std::string listed(const std::vector<Resources::Figure> &figures) {
  std::vector<std::string> parts;
  parts.reserve(figures.size());
  for (const Resources::Figure &figure : figures) parts.push_back(fmt::format("{} {}", figure.value, figure.label));
  return fmt::to_string(fmt::join(parts, ", "));
}

void add_resources(std::vector<Fact> &facts, const Resources &resources) {
  if (!resources.absence.empty()) return facts.push_back({"registers", "unknown, as " + resources.absence});
  facts.push_back({"registers", listed(resources.registers)});
  facts.push_back({"spills", listed(resources.spills)});
  if (const auto &occupancy = resources.occupancy)
    facts.push_back(
        {"occupancy", fmt::format("{} of {} {}{}{}", occupancy->waves, occupancy->most_waves, occupancy->unit,
                                  occupancy->remark.empty() ? "" : ", ", occupancy->remark)});
}

void add_vectorisation(std::vector<Fact> &facts, const Vectorisation &choice) {
  facts.push_back({"vector width", choice.width == 1 ? "1 (scalar)" : std::to_string(choice.width)});
  facts.push_back({"why", choice.reason});
  for (const auto &[index, region] : llvm::enumerate(choice.regions))
    facts.push_back({choice.regions.size() == 1 ? "layout" : fmt::format("region {}", index), region.layout});
  facts.push_back({"assuming", choice.assumptions});
}

std::string excerpt(std::string_view line) {
  constexpr size_t longest = 110;
  const llvm::StringRef trimmed = llvm::StringRef(line).trim();
  std::string text = trimmed.size() > longest ? trimmed.take_front(longest).str() + "..." : trimmed.str();
  std::ranges::replace(text, '\t', ' ');
  return valid_text(text);
}

} // namespace

std::string valid_text(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::vector<Fact> facts_of(const KernelReport &kernel) {
  std::vector<Fact> facts;
  for (const auto &[index, argument] : llvm::enumerate(kernel.info.arguments))
    facts.push_back({index ? "" : "arguments", fmt::format("{}: {}", index, declaration_of(argument))});
  if (facts.empty()) facts.push_back({"arguments", "none"});
  facts.push_back({"private memory", fmt::format("{} bytes for a work-item, of {} before optimisation",
                                                 kernel.private_bytes, kernel.info.private_bytes)});
  facts.push_back(
      {"local memory", fmt::format("{} bytes{}", kernel.info.local_bytes,
                                   kernel.info.has_local_arguments() ? ", and what the arguments are given" : "")});
  facts.push_back({"constant memory", fmt::format("{} bytes", kernel.constant_bytes)});
  if (kernel.resources) add_resources(facts, *kernel.resources);
  if (kernel.vectorisation) add_vectorisation(facts, *kernel.vectorisation);
  return facts;
}

std::map<Line, std::vector<std::pair<std::string, bool>>> remarks_by_line(const KernelReport &kernel) {
  std::map<Line, std::vector<std::pair<std::string, bool>>> remarks;
  for (const Note &note : kernel.notes) {
    std::string text = note.space.empty()
                           ? fmt::format("{} {}", note.pattern, note.kind == "loop" ? "branch out of a loop" : "branch")
                           : fmt::format("{} {} {}", note.pattern, note.space, note.kind);
    if (!note.detail.empty()) text += fmt::format(" ({})", note.detail);
    const std::pair remark(std::move(text), note.is_costly());
    if (!llvm::is_contained(remarks[note.line], remark)) remarks[note.line].push_back(remark);
  }
  return remarks;
}

std::string as_text(const Report &report) {
  std::string text = fmt::format("{} for {} ({})\n", shown_path(report.file), report.target, report.family);
  for (const KernelReport &kernel : report.kernels) {
    text += fmt::format("\nkernel {}, at {}:{}\n", demangled(kernel.info.name), shown_path(kernel.line.file),
                        kernel.line.number);
    for (const Fact &fact : facts_of(kernel)) text += fmt::format("  {:16} {}\n", fact.label, fact.text);
    if (!kernel.notes.empty()) text += '\n';
    for (const auto &[line, remarks] : remarks_by_line(kernel)) {
      text += fmt::format("  {}:{}: {}\n", shown_path(line.file), line.number,
                          fmt::join(llvm::to_vector(llvm::make_first_range(remarks)), "; "));
      if (!report.text_of(line).empty()) text += fmt::format("      {}\n", excerpt(report.text_of(line)));
    }
  }
  return printable(text);
}

} // namespace runnel::analysis
