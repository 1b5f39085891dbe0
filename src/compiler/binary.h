#pragma once

#include "compiler/unit.h"

#include <memory>

namespace runnel::compiler {

/// Sets the digest of a unit that is otherwise complete.
std::shared_ptr<const Unit> seal(Unit unit);

} // namespace runnel::compiler
