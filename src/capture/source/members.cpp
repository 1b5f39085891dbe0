#include "capture/source/members.h"

#include "capture/source/tokens.h"

#include <algorithm>
#include <map>
#include <span>

namespace runnel::capture {
namespace {

using Span = std::span<const Token>;
constexpr int depth_limit = 8;

/// Of the bracket that closes the one at `open`.
size_t closing(Span tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    const char c = tokens[at].text[0];
    depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (depth == 0) return at;
  }
  return tokens.size() - 1;
}

void append_code(Tokens &code, const Tokens &tokens) {
  bool in_directive = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].starts_line) in_directive = tokens[at] == "#";
    if (in_directive || tokens[at] == "const" || tokens[at] == "volatile") continue;
    if (tokens[at] == "__attribute__")
      at = closing(tokens, at + 1);
    else
      code.push_back(tokens[at]);
  }
}

class Structs {
public:
  explicit Structs(const Unit &unit) {
    for (const SourceFile &file : unit.files) append_code(code_, tokenise(file.text.bytes));
    for (size_t at = 0; at + 3 < code_.size(); ++at) note_definition(at);
  }

  /// Is false if the type is not a plain struct.
  bool list(const std::string &type, const std::string &prefix, int depth, std::vector<Member> &members) const {
    if (depth > depth_limit) return false;
    const auto body = bodies_.find(type);
    if (body == bodies_.end()) return aliases_.contains(type) && list(aliases_.at(type), prefix, depth + 1, members);
    const auto has = [&](const char *text) { return std::ranges::count(body->second, text, &Token::text) > 0; };
    if (has("{") || has("(")) return false;
    for (Span rest = body->second; !rest.empty();) {
      const size_t length = std::ranges::find(rest, ";", &Token::text) - rest.begin();
      list_declaration(rest.first(length), prefix, depth, members);
      rest = rest.subspan(std::min(length + 1, rest.size()));
    }
    return true;
  }

private:
  static std::string type_at(Span tokens) {
    return tokens[0] == "struct" ? "struct " + tokens[1].text : tokens[0].text;
  }

  void note_definition(size_t at) {
    const Span rest = Span(code_).subspan(at);
    const size_t name = 2 + (rest[1] == "struct");
    if (rest[0] == "typedef" && name + 1 < rest.size() && rest[name + 1] == ";")
      aliases_.emplace(rest[name].text, type_at(rest.subspan(1)));
    if (rest[0] != "struct" || (rest[1] != "{" && rest[2] != "{")) return;
    const size_t open = rest[1] == "{" ? 1 : 2, close = closing(rest, open);
    if (close + 1 >= rest.size()) return;
    const Span body = rest.subspan(open + 1, close - open - 1);
    if (open == 2) bodies_.emplace(type_at(rest), body);
    if (at > 0 && code_[at - 1] == "typedef") bodies_.emplace(rest[close + 1].text, body);
  }

  void list_declaration(Span tokens, const std::string &prefix, int depth, std::vector<Member> &members) const {
    for (size_t at = 1; at < tokens.size(); ++at) {
      if (!tokens[at].is_name() || (at + 1 < tokens.size() && tokens[at + 1] != "," && tokens[at + 1] != "[")) continue;
      Member member{prefix + '.' + tokens[at].text};
      const bool pointer = tokens[at - 1] == "*";
      for (; at + 1 < tokens.size() && tokens[at + 1] == "["; at = closing(tokens, at + 1)) ++member.dimensions;
      if (pointer || member.dimensions || !list(type_at(tokens), member.path, depth + 1, members))
        members.push_back(std::move(member));
    }
  }

  Tokens code_;
  std::map<std::string, Span> bodies_;
  std::map<std::string, std::string> aliases_;
};

} // namespace

std::vector<Member> members_of(const Unit &unit, const std::string &type_name) {
  std::vector<Member> members;
  if (!Structs(unit).list(type_name, "", 0, members)) members.clear();
  return members;
}

} // namespace runnel::capture
