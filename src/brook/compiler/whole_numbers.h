#pragma once

#include "brook/compiler/syntax.h"

namespace runnel::brcc {

/// The old dialect counts in floats: `float2 p = indexof(o); g[p + float2(1, 0)]`. Where a subscript is sure to be a
/// whole number, this computes it in ints, so that the device's compiler sees which elements are neighbours and which
/// clamps it can drop. Each float variable that only ever holds whole numbers gets an int twin to that end.
void count_in_integers(Kernel &kernel);

} // namespace runnel::brcc
