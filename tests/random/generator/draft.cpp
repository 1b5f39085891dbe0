#include "draft.h"

#include <algorithm>
#include <map>
#include <sstream>

namespace runnel::random_kernels {
namespace {

constexpr char passage_start = '\1', passage_divider = '\2', passage_end = '\3';

class Renderer {
public:
  Renderer(const std::string &draft, const Cuts &cuts) : at_(draft.c_str()), cuts_(cuts) { copy_text(true); }

  std::string text;
  std::map<int, size_t> passage_lengths;

private:
  /// Consumes text up to and including the mark that ends it.
  void copy_text(bool keep) {
    while (*at_) {
      const char letter = *at_++;
      if (letter == passage_divider || letter == passage_end) return;
      if (letter == passage_start)
        copy_passage(keep);
      else if (keep)
        text += letter;
    }
  }

  void copy_passage(bool keep) {
    int number = 0;
    while (*at_ != passage_divider) number = number * 10 + (*at_++ - '0');
    ++at_;
    const bool cut = cuts_.contains(number);
    const size_t start = text.size();
    copy_text(keep && !cut);
    if (keep && !cut) passage_lengths[number] = text.size() - start;
    copy_text(keep && cut);
  }

  const char *at_;
  const Cuts &cuts_;
};

std::string indent(const std::string &text) {
  std::istringstream lines(text);
  std::string result;
  size_t depth = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('}')) --depth;
    result += std::string(2 * depth, ' ') + line + '\n';
    if (line.ends_with('{')) ++depth;
  }
  return result;
}

} // namespace

std::string mark_passage(int number, const std::string &full, const std::string &simpler) {
  return passage_start + std::to_string(number) + passage_divider + full + passage_divider + simpler + passage_end;
}

Rendering render(const std::string &draft, const Cuts &cuts) {
  const Renderer renderer(draft, cuts);
  Rendering result{indent(renderer.text)};
  for (const auto &[number, length] : renderer.passage_lengths) result.open_cuts.push_back(number);
  std::ranges::sort(result.open_cuts, std::greater(),
                    [&](int number) { return std::pair(renderer.passage_lengths.at(number), -number); });
  return result;
}

} // namespace runnel::random_kernels
