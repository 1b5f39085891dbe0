// Types, structs and the heads of kernels, and what all of the parser shares.
#include "brook/compiler/parser.h"

namespace runnel::brcc {
namespace {

constexpr std::string_view integer_words = " unsigned signed long short char int ";
constexpr std::string_view keywords = " auto break case const continue default do else enum extern for goto if indexof "
                                      "register return sizeof static struct switch typedef union volatile while ";

bool is_keyword(std::string_view word) {
  const std::optional<Type> type = builtin_type(word);
  return is_among(word, keywords) || is_among(word, integer_words) || (type && type->scalar != Scalar::Fixed);
}

} // namespace

Parser::Level::Level(Parser &parser) : depth_(parser.depth_) {
  if (depth_ == limits::nesting) fail(parser.peek().where, "nesting is more than {} deep", limits::nesting);
  ++depth_;
}

bool Parser::accept(std::string_view text) {
  const bool is_next = peek() == text;
  next_ += is_next;
  return is_next;
}

void Parser::expect(std::string_view text) {
  if (accept(text)) return;
  // What is missing at the end of a line belongs to that line.
  if (const Token &last = tokens_[std::min(next_, tokens_.size()) - (next_ > 0)];
      text == ";" && peek().starts_line &&
      last.where.source->text.substr(last.where.offset, last.text.size()) == last.text)
    fail({last.where.source, last.end()}, "expected ';'");
  unexpected(fmt::format("'{}'", text));
}

void Parser::unexpected(std::string_view wanted) const {
  const Token &token = peek();
  if (token.kind == Token::End) fail(token.where, "expected {} before the end of the kernel", wanted);
  if (const auto code = static_cast<unsigned char>(token.text[0]); code < ' ' || code > '~')
    fail(token.where, "the byte 0x{:02X} may stand only in a comment", code);
  if (token.kind == Token::String) fail(token.where, "kernels have no strings");
  if (is_among(token.text, " goto switch case default static sizeof extern typedef union enum volatile "))
    fail(token.where, "'{}' is not allowed in a kernel", token.text);
  if (token == "->") fail(token.where, "kernels have no pointers");
  fail(token.where, "expected {}, not '{}'", wanted, token.text);
}

const Token &Parser::name(std::string_view what) {
  if (peek() == "*" || peek() == "&" || (peek() == "(" && peek(1) == "*"))
    fail(peek().where, "kernels have no pointers");
  if (peek().kind != Token::Word || is_keyword(peek().text)) unexpected(what);
  return take();
}

bool Parser::starts_type(size_t ahead) const {
  const Token &token = peek(ahead);
  if (token.kind != Token::Word) return false;
  if (is_among(token.text, integer_words) || token == "const" || token == "struct") return true;
  return types_.find(token.text) && (!variables_.contains(token.text) || peek(ahead + 1).kind == Token::Word);
}

Type Parser::type() {
  if (is_among(peek().text, integer_words)) return integer_type();
  accept("struct");
  const Token &word = peek();
  if (const std::optional<Type> found = types_.find(word.text)) return take(), *found;
  if (const auto found = types_.unusable.find(word.text); found != types_.unusable.end())
    fail(word.where, "kernels cannot use the type '{}', because of line {}: {}", word.text,
         found->second.where.position().line, found->second.message);
  if (word == "vout") fail(word.where, "'vout' streams are not supported");
  if (word.kind != Token::Word || is_keyword(word.text)) unexpected("a type");
  fail(word.where, "'{}' is not a type", word.text);
}

/// Such as `unsigned`, `short int` and `unsigned char4`.
Type Parser::integer_type() {
  const bool is_unsigned = accept("unsigned");
  if (!is_unsigned) accept("signed");
  if (peek() == "long") fail(peek().where, "kernels have no 'long': use 'int'");
  Type result = {Scalar::Int};
  if (const std::optional<Type> base = builtin_type(peek().text); base && base->is_integer()) {
    result = *base;
    if (take() == "short") accept("int");
  }
  if (is_unsigned && result.scalar == Scalar::Char) result.scalar = Scalar::UChar;
  if (is_unsigned && result.scalar == Scalar::Short) result.scalar = Scalar::UShort;
  if (is_unsigned && result.scalar == Scalar::Int) result.scalar = Scalar::UInt;
  return result;
}

Record Parser::record_body() {
  Record record;
  expect("{");
  do {
    const Type member_type = type();
    do {
      const Token &member = name("a member's name");
      if (member_type.is_void()) fail(member.where, "a member cannot be void");
      if (peek() == "[") fail(peek().where, "a member cannot be an array");
      if (is_host_keyword(member.text)) fail(member.where, "C++ reserves the name '{}'", member.text);
      if (std::ranges::count(record.members, member.text, &Member::name))
        fail(member.where, "there is already a member '{}'", member.text);
      record.members.push_back({member.text, member_type});
      record.scalars += member_type.scalars();
      if (member_type.record) record.depth = std::max(record.depth, member_type.record->depth + 1);
      if (record.scalars > limits::struct_scalars)
        fail(member.where, "a struct has at most {} scalars", limits::struct_scalars);
      if (record.depth > limits::nesting) fail(member.where, "structs nest more than {} deep", limits::nesting);
    } while (accept(","));
    expect(";");
  } while (!accept("}"));
  return record;
}

Parser::TypeDeclaration Parser::type_declaration() {
  TypeDeclaration declaration;
  const bool is_typedef = accept("typedef");
  if (peek() == "struct" && (peek(1) == "{" || peek(2) == "{")) {
    take();
    const std::string_view tag = peek() == "{" && is_typedef ? "" : name("a tag").text;
    declaration.record = record_body();
    declaration.name = declaration.record->tag = tag;
  } else {
    declaration.alias = type();
  }
  if (is_typedef) declaration.name = name("the type's name").text;
  if (is_host_keyword(declaration.name)) fail(peek().where, "C++ reserves the name '{}'", declaration.name);
  if (declaration.record) declaration.record->name = declaration.name;
  expect(";");
  return declaration;
}

unsigned Parser::group_size() {
  for (const std::string_view word : {"[", "GroupSize"}) expect(word);
  if (peek() != "(") unexpected("'('");
  int64_t first = 0;
  for (unsigned axis = 0; peek() != ")"; ++axis) {
    take();
    const size_t start = next_;
    const Location where = peek().where;
    binary(1);
    const std::optional<int64_t> size = constant_value(std::span(tokens_).subspan(start, next_ - start));
    if (axis == 0 && (!size || *size < 1 || *size > 1024))
      fail(where, "the group size must be a constant from 1 to 1024");
    if (axis > 0 && (size != 1 || axis > 2)) fail(where, "groups have one dimension: write GroupSize(N, 1, 1)");
    if (axis == 0) first = *size;
    if (peek() != "," && peek() != ")") unexpected("')'");
  }
  take();
  expect("]");
  return first;
}

std::unique_ptr<Kernel> Parser::kernel() {
  auto kernel = std::make_unique<Kernel>();
  kernel_ = kernel.get();
  if (accept("Attribute")) kernel->group_size = group_size();
  const auto skip_marks = [&] {
    while (is_among(peek().text, " kernel reduce static inline extern const ") && peek(1) != "(")
      kernel->says_reduce |= take() == "reduce";
  };
  skip_marks();
  if (peek(1) == "(" && !starts_type()) fail(peek().where, "'{}' needs a return type, such as 'void'", peek().text);
  kernel->result = type().computed();
  skip_marks();
  const Token &title = name("the kernel's name");
  kernel->name = title.text;
  kernel->where = title.where;
  expect("(");
  if (peek() == "void" && peek(1) == ")") take();
  if (peek() != ")") do
      parameter(*kernel);
    while (accept(","));
  expect(")");
  if (!accept(";")) kernel->body = block();
  kernel->end = tokens_[next_ - 1].where;
  if (peek().kind != Token::End) unexpected("the end of the kernel");
  return kernel;
}

void Parser::parameter(Kernel &kernel) {
  bool is_out = false, is_reduce = false;
  Variable variable;
  const auto take_marks = [&] {
    for (; is_among(peek().text, " out reduce iter const in ") && peek(1).kind == Token::Word; take()) {
      is_out |= peek() == "out";
      is_reduce |= peek() == "reduce";
      variable.is_iterator |= peek() == "iter";
      variable.is_const |= peek() == "const";
    }
  };
  take_marks();
  variable.type = type();
  take_marks();
  const Token &title = name("a parameter's name");
  variable.name = title.text;
  variable.where = title.where;
  const bool is_stream = peek() == "<";
  is_stream ? stream_marks() : array_marks(variable);

  if (is_out + is_reduce + variable.is_iterator > 1 || (variable.rank && (is_reduce || variable.is_iterator)))
    fail(title.where, "'{}' mixes kinds of parameter", title.text);
  if (is_reduce)
    variable.role = Variable::Reduce;
  else if (variable.rank)
    variable.role = is_out ? Variable::Scatter : Variable::Gather;
  else if (is_out)
    variable.role = Variable::Output;
  else
    variable.role = is_stream || variable.is_iterator ? Variable::Input : Variable::Constant;
  variables_.insert(variable.name);
  kernel.parameters.push_back(std::move(variable));
}

/// Extents here mean nothing.
void Parser::stream_marks() {
  for (take(); !accept(">"); take())
    if (peek().kind == Token::End || is_among(peek().text, " < { ; ")) unexpected("'>'");
}

void Parser::array_marks(Variable &variable) {
  int64_t elements = 1;
  for (; accept("["); expect("]")) {
    const size_t start = next_;
    const Location where = peek().where;
    if (++variable.rank > 4) fail(where, "an array has at most 4 dimensions");
    if (peek() == "]") continue;
    binary(1);
    const std::optional<int64_t> extent = constant_value(std::span(tokens_).subspan(start, next_ - start));
    kernel_->has_unknown_extent |= !extent;
    if (!extent) continue;
    if (*extent < 1 || *extent > INT32_MAX / elements) fail(where, "an array has from 1 to {} elements", INT32_MAX);
    elements *= *extent;
    variable.extents.insert(variable.extents.begin(), *extent);
  }
  if (variable.extents.size() != variable.rank) variable.extents.clear();
}

} // namespace runnel::brcc
