#pragma once

#include "capture/format/records.h"

namespace runnel::reduce {

/// The unit with its prelude and all that it includes in its own source. Throws Error if that would be huge.
capture::Unit as_single_file(const capture::Unit &unit, const std::string &prelude);

} // namespace runnel::reduce
