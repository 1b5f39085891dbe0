// All of Brook+, as the host code of a .br file sees it.
#ifndef BROOK_BROOK_H
#define BROOK_BROOK_H

#include "brt.hpp"

using namespace brook;

#endif
