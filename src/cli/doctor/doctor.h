#pragma once

namespace runnel::cli {

/// Prints what stands between a program and Runnel's devices. Gives 1 if there is a problem. `seconds` is how long a
/// driver may take to load.
int run_doctor(double seconds);

} // namespace runnel::cli
