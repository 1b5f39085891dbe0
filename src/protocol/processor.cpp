#include "protocol/processor.h"

#include "support/log.h"
#include "support/settings.h"

#include <bit>

namespace runnel::cpu {
namespace {

unsigned forced_width() {
  const unsigned long width = settings::vector_width.number().value_or(0);
  if (width == 0 || (width <= 64 && std::has_single_bit(width))) return width;
  warn("ignoring {}={}, which is not a power of two from 1 to 64", settings::vector_width.name, width);
  return 0;
}

Processor detect() {
  Processor found = detect_processor();
  found.named = settings::cpu.text();
  found.forced_width = forced_width();
  found.is_watched = settings::crash_reports.enabled();
  return found;
}

} // namespace

const Processor &this_processor() {
  static const Processor &processor = *new Processor(detect()); // Static destructors may still launch kernels.
  return processor;
}

} // namespace runnel::cpu
