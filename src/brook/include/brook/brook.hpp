// What the C++ files of a program in the old dialect include.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

#include "brt.hpp"

#include <iostream>

namespace brook {

/// Chooses the calling thread's device, as BRT_RUNTIME would. A null name leaves the choice as it is.
BROOK_API void initialize(const char *runtime = 0, void * = 0);
/// Waits for the calling thread's device.
BROOK_API void finalize();

} // namespace brook

#endif
