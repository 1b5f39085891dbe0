#include "jit/core_share.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace runnel::jit {
namespace {

/// In a process of its own, as the accounts are the process's. Exits with 1 if hot code is due, plus 2 if an attempt
/// is.
[[noreturn]] void exit_during_long_compile(CoreShare::Purpose purpose) {
  constexpr uint64_t an_hour = 3'600'000'000'000;
  const CoreShare compile(purpose, 2, an_hour);
  std::_Exit(CoreShare::is_due(CoreShare::HotCode) + 2 * CoreShare::is_due(CoreShare::Attempt));
}

TEST(CoreShareDeathTest, AnAttemptHoldsBackOnlyOtherAttempts) {
  EXPECT_EXIT(exit_during_long_compile(CoreShare::Attempt), testing::ExitedWithCode(1), "");
}

TEST(CoreShareDeathTest, HotCodeHoldsBackAll) {
  EXPECT_EXIT(exit_during_long_compile(CoreShare::HotCode), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace runnel::jit
