#pragma once

#include "common/harness.h"

#include <gmock/gmock.h>

#include <set>

namespace runnel::test {

struct Report {
  std::string kind;
  std::string text;
  std::set<unsigned> lines; ///< Of the innermost frame of each location.
  uint64_t count = 0;
};
std::ostream &operator<<(std::ostream &stream, const Report &report);

/// What this process has reported since the last call. A fault that it has reported before does not show again.
std::vector<Report> take_reports();

/// Just one report, of this kind and with these words.
testing::Matcher<const std::vector<Report> &> is_one(const std::string &kind, const std::string &words = "");
inline const auto is_quiet = testing::IsEmpty(); // NOLINT(bugprone-throwing-static-initialization): it is empty.

/// Parses the text, and returns the JSON at a pointer such as "/reports/0/kind".
std::string json_at(const std::string &text, const std::string &pointer);

/// The programs that tests of the command line run, as `checker_test --guest NAME`.
int run_guest(std::string_view name);

} // namespace runnel::test
