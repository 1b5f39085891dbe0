#pragma once

#include <cstdlib>
#include <string>

namespace runnel::test {

/// FLOW_SEEDS=N asks for a longer search.
inline unsigned last_seed() {
  const char *asked = std::getenv("FLOW_SEEDS");
  return asked ? std::stoul(asked) : 20;
}

} // namespace runnel::test
