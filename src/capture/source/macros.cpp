#include "capture/source/macros.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace runnel::capture {
namespace {

using Macro = Macros::Macro;
constexpr size_t depth_limit = 100;

Token stringify(const Tokens &tokens) {
  std::string text = "\"";
  for (const char c : spell(tokens)) text.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return {text + '"'};
}

class Expander {
public:
  explicit Expander(const std::map<std::string, Macro> &macros) : macros_(macros) {}
  bool failed = false;

  Tokens expand(const Tokens &tokens) {
    Tokens out;
    failed |= ++depth_ > depth_limit;
    for (size_t at = 0; at < tokens.size() && !failed; ++at) {
      const Token &name = tokens[at];
      const auto found = macros_.find(name.text);
      const bool called = at + 1 < tokens.size() && tokens[at + 1] == "(";
      failed |= --budget_ < 0;
      if (found == macros_.end() || std::ranges::count(active_, name.text) || (found->second.parameters && !called)) {
        out.push_back(name);
        continue;
      }
      const Macro &macro = found->second;
      failed |= macro.ambiguous;
      const Tokens body = substitute(macro, macro.parameters ? arguments(macro, tokens, at) : std::vector<Tokens>{});
      active_.push_back(name.text);
      append(out, expand(body), name.spaced);
      active_.pop_back();
    }
    --depth_;
    return out;
  }

private:
  static void append(Tokens &out, Tokens more, bool spaced) {
    if (!more.empty()) more[0].spaced = spaced;
    out.insert(out.end(), more.begin(), more.end());
  }

  /// Moves `at` from the macro's name to the closing parenthesis.
  static std::vector<Tokens> arguments(const Macro &macro, const Tokens &tokens, size_t &at) {
    std::vector<Tokens> list(1);
    int depth = 1;
    for (at += 2; at < tokens.size() && (depth += (tokens[at] == "(") - (tokens[at] == ")")); ++at) {
      if (tokens[at] == "," && depth == 1 && list.size() < macro.parameters->size())
        list.emplace_back();
      else
        list.back().push_back(tokens[at]);
    }
    list.resize(macro.parameters->size());
    return list;
  }

  Tokens substitute(const Macro &macro, const std::vector<Tokens> &arguments) {
    const Tokens &body = macro.body;
    const auto argument = [&](size_t at) -> const Tokens * {
      for (size_t i = 0; i < arguments.size() && at < body.size(); ++i)
        if (body[at] == (*macro.parameters)[i]) return &arguments[i];
      return nullptr;
    };
    Tokens out;
    for (size_t at = 0; at < body.size() && !failed; ++at) {
      if (body[at] == "##") continue;
      const bool spaced = body[at].spaced, joins_last = at > 0 && body[at - 1] == "##";
      const bool joined = joins_last || (at + 1 < body.size() && body[at + 1] == "##");
      Tokens piece{body[at]};
      if (body[at] == "#" && argument(at + 1))
        piece = {stringify(*argument(++at))};
      else if (const Tokens *given = argument(at))
        piece = joined ? *given : expand(*given);
      if (joins_last && !out.empty() && !piece.empty()) {
        out.back().text += piece[0].text;
        out.insert(out.end(), piece.begin() + 1, piece.end());
      } else {
        append(out, std::move(piece), spaced);
      }
    }
    return out;
  }

  const std::map<std::string, Macro> &macros_;
  std::vector<std::string> active_;
  size_t depth_ = 0;
  int budget_ = 100'000;
};

/// Knows the operators that choose between headers. Any other makes the value unknown.
class Condition {
public:
  using Value = std::optional<long>;
  explicit Condition(const Tokens &tokens) : tokens_(tokens) {}

  Value evaluate() {
    const Value value = binary(1);
    return at_ == tokens_.size() ? value : std::nullopt;
  }

private:
  static int precedence(const Token &token) {
    if (token == "||") return 1;
    if (token == "&&") return 2;
    if (token == "==" || token == "!=") return 3;
    return token == "<" || token == ">" || token == "<=" || token == ">=" ? 4 : 0;
  }
  static Value apply(const Token &operation, Value a, Value b) {
    if (operation == "||" && (a.value_or(0) || b.value_or(0))) return 1;
    if (operation == "&&" && !(a.value_or(1) && b.value_or(1))) return 0;
    if (!a || !b) return std::nullopt;
    if (precedence(operation) <= 2) return operation == "&&";
    if (*a == *b) return operation == "==" || operation == "<=" || operation == ">=";
    return operation == "!=" || operation.text[0] == (*a < *b ? '<' : '>');
  }
  bool take(std::string_view text) {
    const bool found = at_ < tokens_.size() && tokens_[at_] == text;
    at_ += found;
    return found;
  }
  Value binary(int lowest) {
    Value value = unary();
    while (at_ < tokens_.size() && precedence(tokens_[at_]) >= lowest) {
      const Token &operation = tokens_[at_++];
      value = apply(operation, value, binary(precedence(operation) + 1));
    }
    return value;
  }
  Value unary() {
    if (at_ >= std::min(tokens_.size(), 10 * depth_limit)) return std::nullopt;
    if (take("!")) {
      const Value value = unary();
      return value ? Value(!*value) : value;
    }
    if (take("(")) {
      const Value value = binary(1);
      return take(")") ? value : std::nullopt;
    }
    const std::string &text = tokens_[at_++].text;
    return text[0] >= '0' && text[0] <= '9' ? Value(std::strtol(text.c_str(), nullptr, 0)) : std::nullopt;
  }

  const Tokens &tokens_;
  size_t at_ = 0;
};

Token token_for(Truth truth) { return {truth == Truth::Yes ? "1" : truth == Truth::No ? "0" : "?"}; }

} // namespace

Macros::Macros(std::string_view extensions) {
  for (const Token &name : tokenise(extensions)) macros_[name.text].body = {{"1"}};
}

void Macros::define(const Tokens &line, Truth reached) {
  if (line.empty() || reached == Truth::No) return;
  Macro macro;
  auto body = line.begin() + 1;
  if (body != line.end() && *body == "(" && !body->spaced) {
    macro.parameters.emplace();
    for (++body; body != line.end() && *body != ")"; ++body)
      if (*body != ",") macro.parameters->push_back(*body == "..." ? "__VA_ARGS__" : body->text);
    body += body != line.end();
  }
  macro.body.assign(body, line.end());
  if (reached == Truth::Maybe) {
    const auto old = macros_.find(line[0].text);
    macro.maybe_undefined = old == macros_.end() || old->second.maybe_undefined;
    macro.ambiguous = old != macros_.end() && (old->second.ambiguous || spell(old->second.body) != spell(macro.body));
  }
  macros_[line[0].text] = std::move(macro);
}

void Macros::undefine(const std::string &name, Truth reached) {
  if (reached == Truth::Yes) macros_.erase(name);
  if (reached == Truth::Maybe && macros_.contains(name)) macros_[name].maybe_undefined = true;
}

Truth Macros::is_defined(const std::string &name) const {
  if (const auto found = macros_.find(name); found != macros_.end())
    return found->second.maybe_undefined ? Truth::Maybe : Truth::Yes;
  if (name == "__OPENCL_VERSION__" || name == "__OPENCL_C_VERSION__") return Truth::Yes;
  if (name == "__cplusplus" || name == "__CUDACC__") return Truth::No;
  for (const char *drivers_own : {"__", "CL_", "CLK_", "FP_", "M_", "FLT_", "DBL_", "cl_"})
    if (name.starts_with(drivers_own) && !name.ends_with("_H") && !name.ends_with("_H__")) return Truth::Maybe;
  return Truth::No;
}

std::optional<Tokens> Macros::expand(const Tokens &tokens) const {
  Expander expander(macros_);
  Tokens expanded = expander.expand(tokens);
  if (expander.failed) return std::nullopt;
  return expanded;
}

Truth Macros::evaluate(const Tokens &condition) const {
  Tokens asked;
  for (size_t at = 0; at < condition.size(); ++at) {
    if (condition[at] != "defined") {
      asked.push_back(is_defined(condition[at].text) == Truth::Maybe ? token_for(Truth::Maybe) : condition[at]);
      continue;
    }
    const bool enclosed = at + 1 < condition.size() && condition[at + 1] == "(";
    at += 1 + enclosed;
    asked.push_back(token_for(at < condition.size() ? is_defined(condition[at].text) : Truth::Maybe));
    at += enclosed;
  }
  auto expanded = expand(asked);
  if (!expanded) return Truth::Maybe;
  for (Token &token : *expanded)
    if (token.is_name() && token != "true" && is_defined(token.text) == Truth::No) token = token_for(Truth::No);
  const auto value = Condition(*expanded).evaluate();
  return !value ? Truth::Maybe : *value ? Truth::Yes : Truth::No;
}

} // namespace runnel::capture
