#ifdef __aarch64__
#include "protocol/processor.h"

#include <sys/auxv.h>

#include <fstream>

namespace runnel::cpu {

Processor detect_processor() {
  // The first core's, as a thread may be on a large one or a small one.
  uint32_t model = 0;
  std::ifstream("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1") >> std::hex >> model;
  Processor found{.signature = {model}};
  for (const auto &[name, bit] : aarch64_extensions)
    if (!(getauxval(AT_HWCAP) >> bit & 1)) found.absent_features.emplace_back(name);
  return found;
}

} // namespace runnel::cpu
#endif
