// Edits of what the syntax tree does not hold.
#include "simplify/passes.h"

namespace runnel::simplify {

Edits delete_directives(const Syntax &syntax) {
  Edits edits;
  for (const Span comment : syntax.comments) edits.push_back(comment.becomes(" "));
  std::vector<std::vector<Span>> open_groups;
  for (const Span directive : syntax.directives) {
    const std::string_view name = syntax.word_after(directive.begin + 1).text;
    if (name.starts_with("if")) open_groups.emplace_back();
    if (open_groups.empty() || !(name.starts_with("if") || name.starts_with("el") || name == "endif")) {
      edits.push_back(directive.becomes(""));
      continue;
    }
    std::vector<Span> &group = open_groups.back();
    group.push_back(directive);
    if (name != "endif") continue;
    const Span whole{group.front().begin, group.back().end};
    for (size_t branch = 1; branch < group.size(); ++branch)
      edits.push_back(whole.becomes(syntax.text({group[branch - 1].end, group[branch].begin})));
    edits.push_back(whole.becomes(""));
    open_groups.pop_back();
  }
  std::ranges::reverse(edits);
  return edits;
}

Edits delete_qualifiers(const Syntax &syntax) {
  // `static` stays while `inline` does: alone, that defines no function in C99.
  constexpr std::string_view qualifiers[] = {"const", "volatile", "restrict", "__restrict", "inline", "static"};
  Edits edits;
  for (auto word = syntax.words.begin(); word != syntax.words.end(); ++word) {
    if (word->text == "static" && syntax.word_after(word->span.end).text == "inline") continue;
    const bool is_last_comma = word->text == "," && syntax.word_after(word->span.end).text == "}";
    if (is_last_comma || std::ranges::count(qualifiers, word->text)) edits.push_back(word->span.becomes(""));
    if (word->text != "__attribute__") continue;
    auto last = word + 1;
    for (int open = 0; last != syntax.words.end() && (open += (last->text == "(") - (last->text == ")")) > 0;) ++last;
    if (last != syntax.words.end()) edits.push_back(Span{word->span.begin, last->span.end}.becomes(""));
  }
  return edits;
}

} // namespace runnel::simplify
