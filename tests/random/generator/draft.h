#pragma once

#include <set>
#include <string>
#include <vector>

namespace runnel::random_kernels {

/// A draft is source text in which some passages have a simpler alternative that keeps the kernel well defined.
/// Taking the alternative is a "cut". Copies of a passage share their number, so they are cut together.
using Cuts = std::set<int>;

std::string mark_passage(int number, const std::string &full, const std::string &simpler);

struct Rendering {
  std::string source;
  /// The cuts that would change `source`, longest passage first.
  std::vector<int> open_cuts;
};

Rendering render(const std::string &draft, const Cuts &cuts);

} // namespace runnel::random_kernels
