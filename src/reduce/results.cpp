#include "reduce/results.h"

#include "capture/compare/device_macros.h"
#include "capture/compare/punning.h"
#include "capture/extract/c_program.h"
#include "capture/extract/sealed_file.h"
#include "capture/source/portable.h"
#include "reduce/single_file.h"
#include "support/outputs.h"
#include "support/text.h"

#include <fmt/ranges.h>

namespace runnel::reduce {
namespace {

namespace fs = std::filesystem;

/// A longer one is not worth reading in a report.
constexpr uint64_t longest_shown_kernel = 100;

std::string kernel_text(const Snapshot &snapshot) {
  std::string text;
  for (size_t index = 0; const Unit &unit : snapshot.program.units) {
    if (snapshot.program.units.size() > 1) text += fmt::format("// Part {}, which is compiled by itself.\n", ++index);
    text += as_single_file(unit, snapshot.prelude).files[0].text.bytes;
    if (!text.ends_with('\n')) text += '\n';
  }
  return text;
}

/// The kernel has no seal of its own, which would be one more line of it. The report vouches for it.
std::string mention_of(std::string_view kernel) { return fmt::format("/* kernel.cl {:016x} */\n", hash64(kernel)); }

std::string row(const char *title, const std::string &text) { return fmt::format("{:<10}{}\n", title, text); }

std::string device_text(const Choice &choice) {
  const std::string &version = choice.device.driver_version;
  return describe(choice.device) + (version.empty() ? "" : ", driver " + printable_name(version));
}

std::string launch_text(const Snapshot &snapshot) {
  const Range &range = snapshot.launch.range;
  const auto list = [&](const Triple &values) {
    return fmt::format("{}", fmt::join(values.begin(), values.begin() + range.dimensions, " x "));
  };
  std::string text = fmt::format("kernel {}, global size {}", printable_name(snapshot.kernel), list(range.global));
  if (range.local[0]) text += ", local size " + list(range.local);
  if (range.offset != Triple{}) text += ", offset " + list(range.offset);
  return text;
}

std::string value_rows(const Case &shown) {
  const State &expected = shown.finding.reference, &actual = shown.reply.state;
  std::optional<WrongValue> wrong = shown.finding.wrong_value;
  for (size_t view = 0; !wrong && view < shown.views.size(); ++view)
    if (const Distance distance = measure(shown.views[view], expected, actual); distance.far)
      wrong = {view, distance.first};
  if (!wrong) return shown.finding.evidence;
  const View &view = shown.views[wrong->view];
  const std::string name = name_of(view, wrong->place);
  return row("Expected", name + " = " + value_at(view, wrong->place, expected)) +
         row("Actual", name + " = " + value_at(view, wrong->place, actual));
}

std::string outcome_rows(const Case &shown) {
  if (shown.reply.done()) return value_rows(shown);
  return row("Expected", shown.is_build() ? "the build ends" : "the launch ends") +
         row("Actual", "it " + failure_of(shown.reply));
}

std::string caveats(const Case &shown) {
  std::string text = shown.is_build() ? "" : "Runnel's checker finds no undefined behaviour in this launch.\n";
  if (shown.is_in_doubt()) text += shown.finding.reason + '\n';
  if (!shown.is_build() && may_pun_types(shown.snapshot))
    text += "Check that it accesses no object through incompatible types, which the checker does not see.\n";
  if (const auto macros = device_macros_in(shown.snapshot.program); !macros.empty())
    text += fmt::format("It may be another program on each device, as it uses {}.\n", fmt::join(macros, ", "));
  return text;
}

std::string report_on(const Fault &fault, const Case &shown, const std::string &kernel, const std::string &history) {
  std::string text = fault.describe(shown) + ".\n\n" + row("Fails on", device_text(fault.device));
  for (const Choice &witness : fault.witnesses) text += row("Right on", device_text(witness));
  if (std::ranges::count(fault.witnesses, scalar_reference().label, &Choice::label) == 0)
    text += row("Right on", device_text(scalar_reference()));
  for (const Unit &unit : shown.snapshot.program.units)
    if (const std::string options = PortableUnit(unit, "", fault.is_recorded_platform).options; !options.empty())
      text += row("Options", options.substr(0, options.size() - 1));
  if (!shown.is_build()) text += row("Launch", launch_text(shown.snapshot));
  text += outcome_rows(shown) + '\n';
  if (line_count(shown.snapshot) <= longest_shown_kernel) text += kernel + '\n';
  return printable(text + caveats(shown) + history +
                   "\nTo see it: cc reproducer.c -o reproducer -lOpenCL && ./reproducer\n");
}

} // namespace

Results::Results(const std::string &folder, const std::string &recording)
    : program_(fs::path(folder) / "reproducer.c"), kernel_(fs::path(folder) / "kernel.cl"),
      report_(fs::path(folder) / "report.txt") {
  require(!folder.empty() && (!fs::exists(folder) || fs::is_directory(folder)), bad_input, "'{}' is no folder", folder);
  require_sealed_or_free(program_, "the program", recording);
  require_sealed_or_free(report_, "the report", recording);
  const std::string mention = mention_of(read_file(kernel_, UINT64_MAX).value_or(""));
  if (read_file(report_, UINT64_MAX).value_or("").find(mention) == std::string::npos)
    require_sealed_or_free(kernel_, "the kernel", recording);
}

std::string Results::write(const Fault &fault, const Case &shown, const std::string &history) const {
  const std::string kernel = kernel_text(shown.snapshot);
  std::string report = report_on(fault, shown, kernel, history);
  // A difference that the tolerances would hide can only be shown without them.
  write_sealed(program_,
               c_program({shown.snapshot, shown.finding.reference, shown.views,
                          shown.is_in_doubt() ? std::vector<double>{} : shown.finding.tolerances,
                          fault.describe(shown) + '.', fault.device.device.platform, fault.is_recorded_platform}));
  write_sealed(report_, report + '\n' + mention_of(kernel));
  create_private(kernel_);
  replace_file(kernel_, kernel);
  return report;
}

} // namespace runnel::reduce
