#include "common/harness.h"

#include <gtest/gtest.h>

int main(int argc, char **argv) {
  const runnel::test::PrivateDriver driver;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
