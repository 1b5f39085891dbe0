#include "cpu/kernel_variants.h"

#include "cpu/launch_facts.h"
#include "support/log.h"
#include "support/settings.h"

namespace runnel::cpu {
namespace {

enum class Specialise : uint8_t { Hot, Always, Never };

Specialise when_to_specialise() {
  static const Specialise when = [] {
    const std::string_view text = settings::specialise.text();
    if (text == "always") return Specialise::Always;
    if (text == "never") return Specialise::Never;
    if (!text.empty() && text != "hot")
      warn("ignoring {}={}, which is not one of {}", settings::specialise.name, text, settings::specialise.values);
    return Specialise::Hot;
  }();
  return when;
}

} // namespace

KernelVariants::Line &KernelVariants::line_for(const Launch &launch) {
  for (Line &line : lines_)
    if (hold_for(line.first->facts(), source_.info, launch)) return line;

  const LaunchFacts all = all_facts(source_.info, launch);
  LaunchFacts facts = all;
  keep_stable(facts, source_.info);
  // A kernel that has already surprised us may do so often, so each new line promises less than the one before.
  constexpr size_t most_exact = 2, most_by_format = 12;
  if (lines_.size() >= most_exact) {
    const auto formats = facts.constants;
    keep_common(facts, lines_.back().first->facts());
    facts.local_multiple = {1, 1, 1};
    if (lines_.size() < most_by_format) facts.constants = formats;
  }
  return lines_.emplace_back(Line{.first = &variants_.emplace_back(source_, std::move(facts)), .common = all});
}

bool KernelVariants::has_earned_compile(const Line &line) const {
  if (when_to_specialise() != Specialise::Hot) return when_to_specialise() == Specialise::Always;
  if (!line.first->entry()) return false;
  // The wait doubles each time, so that a kernel whose arguments keep changing is compiled only a few times.
  const uint64_t spent = line.first->time().total_nanoseconds() - line.nanoseconds_repaid;
  return spent > line.nanoseconds_repaid + line.first->compile_nanoseconds() * threads_;
}

Variant &KernelVariants::choose(const Launch &launch) {
  const std::lock_guard lock(mutex_);
  Line &line = line_for(launch);
  if (line.hot && hold_for(line.hot->facts(), source_.info, launch)) return *line.hot;
  if (!hold_for(line.common, source_.info, launch)) keep_common(line.common, all_facts(source_.info, launch));
  if (!has_earned_compile(line)) return *line.first;

  line.nanoseconds_repaid = line.first->time().total_nanoseconds();
  LaunchFacts facts = line.common;
  facts.hot = true;
  return *(line.hot = &variants_.emplace_back(source_, std::move(facts)));
}

} // namespace runnel::cpu
