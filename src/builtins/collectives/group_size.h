#pragma once

#include "overloads.h"

HELPER uint group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
