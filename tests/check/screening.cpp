#include "check/screening.h"

namespace runnel::test {
namespace {

size_t occurrences(const std::string &text, std::string_view words) {
  size_t count = 0;
  for (size_t at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
  return count;
}

} // namespace

void Screening::SetUp() {
  if (!std::getenv("RUNNEL_LOG")) GTEST_SKIP() << "needs RUNNEL_LOG=1";
  session();
}

const Session &Screening::session() {
  static const Session *const only = [] {
    const auto *made = new Session;
    // Until the host has waited for a launch, the checker expects a second queue.
    observe([&] { made->run(made->kernel("kernel void first(void) {}", "first"), {{1}}); });
    return made;
  }();
  return *only;
}

Outcome Screening::observe(const std::function<void()> &launches) {
  testing::internal::CaptureStderr();
  try {
    launches();
  } catch (const std::exception &error) {
    throw std::runtime_error(error.what() + testing::internal::GetCapturedStderr());
  }
  const std::string log = testing::internal::GetCapturedStderr();
  return {take_reports(), occurrences(log, "has passed its screen"), occurrences(log, "is checked exactly"), log};
}

} // namespace runnel::test
