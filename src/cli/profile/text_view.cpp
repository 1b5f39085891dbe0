#include "support/text.h"
#include "views.h"

#include <fmt/format.h>

#include <algorithm>

namespace runnel::cli {
namespace {

std::string milliseconds(double nanoseconds) { return fmt::format("{:.3f}", nanoseconds / 1e6); }

std::string table_text(const std::vector<Row> &rows) {
  size_t width = 0;
  for (const Row &row : rows) width = std::max(width, std::min<size_t>(row[0].size(), 60));
  std::string text = "\n";
  for (const Row &row : rows)
    text += fmt::format("{:<{}} {:>12}\n", row[0], width, fmt::join(row.begin() + 1, row.end(), " "));
  return text;
}

std::string excerpt(std::string_view line) {
  constexpr size_t longest = 110;
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return printable_name(line.substr(0, longest)) + (line.size() > longest ? "..." : "");
}

std::string lines_text(const Results &results, const Results::Kernel &kernel) {
  std::string text =
      fmt::format("\nkernel {}, from {}\n  layout  {}\n  why     {}\n", printable_name(demangled(kernel.name)),
                  counted(kernel.samples, "sample"), kernel.layout, kernel.reason);
  for (const Results::Line &line : hot_lines(kernel)) {
    text += fmt::format("  {:>6}  ", percent(kernel.share_of(line)));
    text += line.place.number ? fmt::format("{}:{}: {}\n", printable_name(results.files[line.place.file].name),
                                            line.place.number, excerpt(results.text_of(line.place)))
                              : fmt::format("({})\n", no_line);
    for (const profile::Remark &remark : line.remarks) text += fmt::format("{:12}{}\n", "", remark.text);
  }
  return text;
}

} // namespace

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::vector<std::vector<Row>> tables_of(const Results &results) {
  const auto whole = static_cast<double>(results.run.end - results.run.start);
  const auto part = [&](const char *name, double time) { return Row{name, milliseconds(time), percent(time / whole)}; };
  const Results::Shares &shares = results.shares;
  std::vector<std::vector<Row>> tables{{{"time", "ms", "of the run"},
                                        part("kernels", shares.kernels),
                                        part("transfers", shares.transfers),
                                        part("waiting for the compiler", shares.compiling),
                                        part("idle", shares.idle)}};
  const auto add = [&](Row row) {
    if (row[1] != "0") tables.back().push_back(std::move(row));
  };
  tables.push_back({{"kernel", "launches", "ms", "mean ms", "of the run"}});
  for (const Results::Kernel &kernel : results.kernels)
    add({printable_name(demangled(kernel.name)), std::to_string(kernel.total.count), milliseconds(kernel.total.time),
         milliseconds(kernel.total.time / static_cast<double>(kernel.total.count)),
         percent(kernel.total.time / whole)});
  tables.push_back({{"transfer", "commands", "ms", "MiB"}});
  for (const auto &[name, total] : results.transfers)
    add({name, std::to_string(total.count), milliseconds(total.time), fmt::format("{:.1f}", total.bytes / 0x1p20)});
  tables.push_back({{"compiler", "requests", "ms"}});
  for (const auto &[name, total] :
       {std::pair("waited for", results.compiles), {"in the background", results.background_compiles}})
    add({name, std::to_string(total.count), milliseconds(total.time)});
  std::erase_if(tables, [](const std::vector<Row> &rows) { return rows.size() == 1; });
  return tables;
}

std::vector<Results::Line> hot_lines(const Results::Kernel &kernel) {
  constexpr size_t most = 10;
  constexpr double least_share = 0.02;
  std::vector<Results::Line> lines;
  for (const Results::Line &line : kernel.lines)
    if (lines.size() < most && kernel.share_of(line) >= least_share) lines.push_back(line);
  return lines;
}

std::string as_text(const Results &results) {
  constexpr size_t most_kernels = 5;
  std::string text = fmt::format("Profile of {}\n", printable_name(results.run.command));
  for (const std::vector<Row> &rows : tables_of(results)) text += table_text(rows);
  if (results.kernels.empty()) text += "\nNo kernel ran on Runnel.\n";
  for (size_t shown = 0; const Results::Kernel &kernel : results.kernels)
    if (kernel.samples && shown++ < most_kernels) text += lines_text(results, kernel);
  return text;
}

} // namespace runnel::cli
