#pragma once

namespace runnel::cli {

/// Makes the driver that belongs to this program the only one that this process and its children see.
void select_driver();

} // namespace runnel::cli
