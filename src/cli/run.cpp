#include "run.h"

#include "driver.h"
#include "support/child.h"
#include "support/settings.h"

#include <cstdlib>

namespace runnel::cli {

void prepare_for_source_lines() {
  select_driver();
  // PyOpenCL's own cache would hand back binaries that were built without lines. The driver's cache still serves.
  setenv("PYOPENCL_NO_CACHE", "1", 0);
}

int run_program(std::vector<std::string> command) {
  prepare_for_source_lines();
  setenv(settings::crash_reports.name, "1", 0);
  return become(std::move(command));
}

} // namespace runnel::cli
