// All of Brook+, as the host code of a .br file sees it.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "brt.hpp"

#ifdef BROOK_GENERATED_SOURCE
// Host code was C, and may have its own `stream` or `iter`.
namespace brook {
namespace host_code {
using brook::Device;
using brook::getDevices;
using brook::Stream;
using brook::streamPrint;
using brook::streamRead;
using brook::streamSize;
using brook::streamSwap;
using brook::streamWrite;
using brook::useDevices;
} // namespace host_code
} // namespace brook
using namespace brook::host_code;
#else
using namespace brook;
#endif

#endif
