#include "brook/compiler/host_code.h"

#include "brook/compiler/types.h"

#include <algorithm>

namespace runnel::brcc {
namespace {

constexpr std::string_view storage_words = " static extern const register auto ";
/// After one of these, `name <` starts a comparison or a template.
constexpr std::string_view not_types =
    " return else do case sizeof goto typedef struct union enum inline volatile void "
    "static extern const register auto defined ";

class Rewriter {
public:
  Rewriter(const Tokens &tokens, const std::function<bool(std::string_view)> &is_kernel, Diagnostics &diagnostics)
      : tokens_(tokens), is_kernel_(is_kernel), diagnostics_(diagnostics) {}

  HostCode result() {
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const Token &before = at(i - 1);
      if (i == 0 || is_among(before.text, " ; { } : ") || (before == "(" && at(i - 2) == "for") ||
          (before == ")" && at(i).starts_line))
        declaration(i);
      else if (before == "(" || before == ",")
        parameter(i);
      if (i >= rewritten_to_) token(i);
    }
    list_functions();
    return std::move(code_);
  }

private:
  /// A declarator with extents: `name<...>`, `*name<...>` or `(*name)<...>`. These are indices of tokens.
  struct StreamDeclarator {
    size_t name, open, close;
    bool is_indirect;
  };

  const Token &at(size_t index) const { return index < tokens_.size() ? tokens_[index] : end_; }

  void replace(size_t first, size_t last, std::string text) {
    code_.edits.push_back({at(first).where.offset, at(last).end(), std::move(text)});
  }

  /// The first token from `index` on that is outside brackets and among `stops`, or a closing bracket, or the end.
  size_t find(size_t index, std::string_view stops) const {
    for (int depth = 0; index < tokens_.size(); ++index) {
      if (at(index).kind != Token::Symbol) continue;
      if (at(index) == ";" || (depth == 0 && is_among(at(index).text, stops))) break;
      depth += is_among(at(index).text, " ( [ { ") - is_among(at(index).text, " ) ] } ");
      if (depth < 0) break;
    }
    return index;
  }

  std::optional<StreamDeclarator> stream_declarator(size_t index) const {
    const bool has_brackets = at(index) == "(" && at(index + 1) == "*";
    size_t name = index + has_brackets;
    while (at(name) == "*" || at(name) == "&") ++name;
    const size_t open = name + 1 + has_brackets;
    if (at(name).kind != Token::Word || at(name) == "operator" || at(open) != "<") return std::nullopt;
    const size_t close = find(open + 1, " > >= { ");
    const bool is_closed =
        at(close) == ">" ? is_among(at(close + 1).text, " ; , ) = ") : at(close) == ">=" && at(close + 1) == "iter";
    return is_closed ? std::optional(StreamDeclarator{name, open, close, name != index}) : std::nullopt;
  }

  /// Where the first declarator starts, if the words at `index` can be a type. Otherwise `index`.
  size_t skip_type(size_t index) const {
    size_t end = index;
    while (at(end).kind == Token::Word && end < index + 8) ++end;
    if (end > index + 1 && at(end) != "*" && at(end) != "&" && !(at(end) == "(" && at(end + 1) == "*")) --end;
    if (end == index || is_among(at(end - 1).text, not_types) ||
        is_among(at(index).text, " return else do case typedef "))
      return index;
    return std::ranges::any_of(&tokens_[index], &tokens_[end - 1] + 1, is_host_keyword, &Token::text) ? index : end;
  }

  struct Specifiers {
    std::string storage, type;
    bool is_iterator = false;
  };

  Specifiers specifiers(size_t first, size_t end) {
    Specifiers found;
    for (size_t i = first; i < end; ++i) {
      if (is_among(at(i).text, storage_words))
        found.storage += fmt::format("{} ", at(i).text);
      else if (at(i) == "iter" && i + 1 < end)
        found.is_iterator = true;
      else if (!is_among(at(i).text, " in out ") || i + 1 == end)
        found.type += is_unsigned_vector(i) ? "u" : fmt::format("{} ", at(i).text);
      const std::optional<Type> type = builtin_type(at(i).text);
      code_.uses_fixed |= type && type->scalar == Scalar::Fixed;
    }
    return found;
  }

  bool is_unsigned_vector(size_t index) const {
    const std::optional<Type> type = at(index) == "unsigned" ? builtin_type(at(index + 1).text) : std::nullopt;
    return type && type->is_integer() && type->width > 1 && at(index + 1).text[0] != 'u';
  }

  /// Each declarator of a declaration that has a stream becomes a declaration of its own.
  void declaration(size_t first) {
    const size_t type_end = skip_type(first);
    if (type_end == first || first < declared_to_) return;
    std::vector<std::pair<size_t, std::optional<StreamDeclarator>>> declarators;
    size_t next = type_end;
    do {
      declarators.emplace_back(next, stream_declarator(next));
      const auto &stream = declarators.back().second;
      next = find(stream ? stream->close + 1 : next, " , ") + 1;
    } while (at(next - 1) == ",");
    if (at(next - 1) != ";" ||
        std::ranges::none_of(declarators, [](const auto &one) { return one.second.has_value(); }))
      return;

    const Specifiers common = specifiers(first, type_end);
    for (const auto &[start, stream] : declarators) {
      const std::string head = common.storage + (stream ? declare_stream(*stream, common) : common.type);
      start == type_end ? replace(first, type_end - 1, head) : replace(start - 1, start - 1, "; " + head);
    }
    rewritten_to_ = type_end;
    declared_to_ = next;
  }

  /// Returns the C++ type.
  std::string declare_stream(const StreamDeclarator &stream, const Specifiers &common) {
    const Token &name = at(stream.name);
    const bool has_initialiser = at(stream.close) == ">=" || at(stream.close + 1) == "=";
    const bool is_extern = common.storage.find("extern") != std::string::npos;
    std::string type = common.is_iterator ? " ::brook::iter " : fmt::format(" ::brook::Stream< {}> ", common.type);
    if (stream.is_indirect || is_extern || stream.close == stream.open + 1) {
      replace(stream.open, stream.close, at(stream.close) == ">=" ? " =" : "");
      return is_extern && !stream.is_indirect ? type : " ::brook::stream ";
    }
    unsigned rank = 0;
    for (size_t i = stream.open; i < stream.close; i = find(i + 1, " , > >= ")) ++rank;
    if (rank > 4) diagnostics_.push_back({name.where, fmt::format("a stream has 1 to 4 extents, not {}", rank)});

    const size_t ramp = stream.close + (at(stream.close) == ">=" ? 1 : 2);
    if (has_initialiser && at(ramp) == "iter") {
      replace(stream.open, stream.open,
              fmt::format(" = ::brook::detail::Ramp< {}>(::brook::detail::extents(", common.type));
      replace(stream.close, ramp, "))");
      return type;
    }
    if (has_initialiser)
      diagnostics_.push_back({name.where, "a stream has no initialiser: fill it with streamRead"});
    else if (common.is_iterator)
      diagnostics_.push_back({name.where, "an iterator stream needs '= iter(start, end)'"});
    replace(stream.open, stream.open, "(::brook::detail::extents(");
    replace(stream.close, stream.close, "))");
    return type;
  }

  /// A stream parameter is untyped, as the prototypes that old programs write by hand expect.
  void parameter(size_t first) {
    const size_t type_end = skip_type(first);
    const std::optional<StreamDeclarator> stream = type_end > first ? stream_declarator(type_end) : std::nullopt;
    if (!stream || first < declared_to_ || !is_among(at(stream->close + 1).text, " , ) ")) return;
    // `a * b < c, d > ,` is no expression, so this is a parameter.
    const Specifiers common = specifiers(first, type_end);
    replace(first, type_end - 1, common.storage + (common.is_iterator ? " ::brook::iter " : " ::brook::stream "));
    replace(stream->open, stream->close, "");
    rewritten_to_ = declared_to_ = stream->close;
  }

  void token(size_t index) {
    const Token &token = at(index);
    if (is_unsigned_vector(index)) replace(index, index + 1, fmt::format("u{}", at(index + 1).text));
    // Here a kernel's name is a function, and these belong to its object.
    if (at(index + 1) == "." && is_among(at(index + 2).text, " domainOffset domainSize ") && is_kernel_(token.text))
      replace(index, index, fmt::format("brook_kernel_{}", token.text));
    // The original read such a number as far as it could, and wrote the result.
    const size_t stop = token.text.find_first_of("89");
    if (token.kind == Token::Number && token.text[0] == '0' && stop != token.text.npos &&
        token.text.find_first_not_of("0123456789") == token.text.npos) {
      diagnostics_.push_back({token.where,
                              fmt::format("this is not an octal number, and is read as {}", token.text.substr(0, stop)),
                              false});
      replace(index, index, std::string(token.text.substr(0, stop)));
    }
  }

  void list_functions() {
    size_t start = 0;
    int depth = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      if (depth == 0 && at(i) == "{" && at(i - 1) == ")") add_function(start, i);
      depth = std::max(0, depth + (at(i) == "{") - (at(i) == "}"));
      if (depth == 0 && (at(i) == ";" || at(i) == "}")) start = i + 1;
    }
  }

  void add_function(size_t first, size_t body) {
    const size_t open = find(first, " ( ");
    const auto is_private = [](const Token &token) {
      return is_among(token.text, " static inline template main :: operator extern ");
    };
    if (open < first + 2 || open >= body || std::any_of(&tokens_[first], &tokens_[open], is_private)) return;
    code_.heads.emplace_back(at(first).where.offset, at(body - 1).end());
  }

  const Tokens &tokens_;
  const std::function<bool(std::string_view)> &is_kernel_;
  Diagnostics &diagnostics_;
  const Token end_;
  HostCode code_;
  /// Tokens before the first have been replaced, and those before the second belong to a rewritten declaration.
  size_t rewritten_to_ = 0, declared_to_ = 0;
};

} // namespace

std::string edited(const Source &source, std::vector<Edit> edits, size_t begin, size_t end) {
  std::erase_if(edits, [&](const Edit &edit) { return edit.begin < begin || edit.end > end; });
  // Of edits that overlap, the outer one wins.
  std::ranges::sort(edits, {}, [](const Edit &edit) { return std::pair(edit.begin, ~edit.end); });
  std::string text;
  for (const Edit &edit : edits) {
    if (edit.begin < begin) continue;
    text.append(source.text, begin, edit.begin - begin).append(edit.text);
    text.append(std::count(&source.text[edit.begin], &source.text[edit.end], '\n'), '\n');
    begin = edit.end;
  }
  return text.append(source.text, begin, end - begin);
}

HostCode rewrite_host_code(const Tokens &tokens, const std::function<bool(std::string_view)> &is_kernel,
                           Diagnostics &diagnostics) {
  return Rewriter(tokens, is_kernel, diagnostics).result();
}

} // namespace runnel::brcc
