#include "server/explanation.h"

#include "analysis/cpu_remarks.h"
#include "analysis/source_file.h"
#include "analysis/views.h"
#include "server/line_tables.h"

#include <fmt/format.h>

#include <algorithm>

namespace runnel::server {
namespace {

std::string layouts_of(const analysis::Vectorisation &choice) {
  std::vector<std::string> distinct;
  for (const auto &region : choice.regions)
    if (std::ranges::find(distinct, region.layout) == distinct.end()) distinct.push_back(region.layout);
  const bool has_widened_loops = choice.width == 1 && !choice.in_lanes.empty();
  return fmt::format("{}{}", fmt::join(distinct, "; "), has_widened_loops ? ", with its own loops in lanes" : "");
}

profile::Remark form_of(const analysis::Line &line, const analysis::Vectorisation &choice) {
  const auto found = choice.in_lanes.find(line);
  if (found == choice.in_lanes.end()) return {"scalar", true};
  return {found->second ? "in lanes, masked as they have diverged" : "in lanes", found->second};
}

} // namespace

profile::Explanation explain(const profile::ExplanationRequest &request, const compiler::KernelInfo &kernel) {
  const cpu::KernelRequest &made = request.code.request;
  profile::Explanation explanation{"unoptimised", "it is made for a debugger"};
  analysis::KernelReport report;
  if (!made.facts.debuggable) {
    report = analysis::remarks_on(*made.kernel.unit, kernel, made.facts);
    explanation = {layouts_of(*report.vectorisation), report.vectorisation->reason};
  }
  auto remarks = analysis::remarks_by_line(report);

  const SourceLines found = source_lines(request.code.object, request.addresses);
  for (const SourceLines::File &file : found.files) explanation.files.push_back({file.name, file.text});
  for (const auto [file, number] : found.lines) {
    profile::Explanation::Line &line = explanation.lines.emplace_back(file, number);
    if (!number) continue;
    const analysis::Line written{analysis::full_path({}, found.files[file].path), number};
    if (report.vectorisation) line.remarks.push_back(form_of(written, *report.vectorisation));
    for (const auto &[text, is_costly] : remarks[written]) line.remarks.push_back({text, is_costly});
  }
  return explanation;
}

} // namespace runnel::server
