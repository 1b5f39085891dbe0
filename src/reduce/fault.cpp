#include "reduce/fault.h"

#include "support/text.h"

namespace runnel::reduce {

std::string signal_of(const Reply &crash) { return crash.text.substr(0, crash.text.find(';')); }

std::string Fault::describe(const Case &shown) const {
  const char *when = shown.is_build() ? " while it builds the program" : "";
  if (shown.reply.done())
    return fmt::format("{} gives {} results", device.label, shown.is_in_doubt() ? "other" : "wrong");
  if (shown.reply.outcome == Reply::Outcome::TimedOut)
    return fmt::format("{} hangs{} ({})", device.label, when, shown.reply.text);
  return fmt::format("{} crashes{} ({})", device.label, when, signal_of(shown.reply));
}

uint64_t line_count(const Snapshot &snapshot) {
  uint64_t lines = 0;
  for (const Unit &unit : snapshot.program.units)
    for (const SourceFile &file : unit.files)
      lines += std::ranges::count(file.text.bytes, '\n') + !file.text.bytes.ends_with('\n');
  return lines;
}

uint64_t work_items(const Range &range) {
  uint64_t count = 1;
  for (size_t dimension = 0; dimension < range.dimensions; ++dimension) count *= range.global[dimension];
  return count;
}

std::string size_of(const Snapshot &snapshot) {
  std::string lines = counted(line_count(snapshot), "line");
  if (snapshot.kernel.empty()) return lines;
  uint64_t bytes = 0;
  for (const std::string &input : snapshot.inputs) bytes += input.size();
  return fmt::format("{}, {} and {}", lines, counted(work_items(snapshot.launch.range), "work-item"),
                     counted(bytes, "byte"));
}

} // namespace runnel::reduce
