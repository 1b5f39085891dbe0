// Walks through files: heeds the directives, picks out kernels and types, and leaves the rest to the host.
#include "brook/compiler/program.h"

#include <filesystem>
#include <utility>

namespace runnel::brcc {
namespace {

namespace fs = std::filesystem;

/// What all the files of one translation share.
struct Scan {
  Program &program;
  const Options &options;
  std::set<std::string> read_once;
  /// Kernels in branches that seem not to be taken. Only the host's compiler knows all macros, so they may be needed.
  std::vector<Declaration> dormant;
  /// Whether a `#pragma pack` is in force, and what its `push`es saved.
  std::vector<bool> packing = {false};
};

class Scanner {
public:
  Scanner(Scan &scan, File &file, unsigned depth, bool is_conditional)
      : scan_(scan), macros_(scan.program.macros), file_(file), tokens_(tokenise(file.source)), depth_(depth),
        is_conditional_(is_conditional) {
    if (file.parent)
      macros_.spend(tokens_.size() + file.source.text.size() / 16, {&file.parent->source, file.directive.begin});
  }

  void run() {
    while (peek().kind != Token::End) {
      if (is_directive())
        directive();
      else if (starts_kernel())
        kernel();
      else if (is_active() && braces_ == 0 && starts_type())
        type();
      else
        host_token();
    }
    if (!branches_.empty()) fail(branches_.back().where, "this has no #endif");
  }

private:
  struct Branch {
    Location where;
    bool is_active, was_taken;
    /// It only keeps the file from being read twice.
    bool is_guard;
  };

  const Token &peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  bool is_directive() const { return peek().starts_line && peek() == "#"; }
  bool is_active() const { return branches_.empty() || branches_.back().is_active; }
  bool is_conditional() const { return is_conditional_ || !std::ranges::all_of(branches_, &Branch::is_guard); }

  void host_token() {
    if (is_active()) {
      braces_ = std::max(0, braces_ + (peek() == "{") - (peek() == "}"));
      brackets_ = std::max(0, brackets_ + (peek() == "(") - (peek() == ")"));
    }
    file_.host_tokens.push_back(tokens_[next_++]);
  }

  /// Host code may use `kernel` and `reduce` as names, but then they are the last of the words in a row.
  bool starts_kernel() const {
    if (peek() == "Attribute") return peek(1) == "[" && peek(2) == "GroupSize";
    if (brackets_ > 0 || (next_ > 0 && is_among(tokens_[next_ - 1].text, " :: . -> "))) return false;
    size_t words = 0;
    bool is_marked = false;
    for (; peek(words).kind == Token::Word && words < 8; ++words) {
      if (is_among(peek(words).text, " struct class typedef return ") && !is_marked) return false;
      is_marked |= words > 0 && is_among(peek(words - 1).text, " kernel reduce ");
    }
    return is_marked && (peek(words) == "(" ? words > 2 || braces_ == 0 : braces_ == 0 && builtin_type(peek(1).text));
  }

  bool starts_type() const {
    const bool is_mid_declaration = next_ > 0 && !peek().starts_line && !is_among(tokens_[next_ - 1].text, " ; } ");
    return !is_mid_declaration && (peek() == "typedef" || (peek() == "struct" && peek(2) == "{"));
  }

  void kernel() {
    const bool is_dormant = !is_active();
    std::optional<Declaration> declaration = collect(true);
    if (!declaration) return;
    for (File *file = &file_; file; file = file->parent) file->is_brook = true;
    file_.edits.insert(file_.edits.end(), declaration->blanks.begin(), declaration->blanks.end());
    if (!is_dormant)
      add_kernel(scan_.program, scan_.options, *declaration, false);
    else if (!scan_.options.preprocesses)
      scan_.dormant.push_back(std::move(*declaration));
  }

  void type() {
    if (const std::optional<Declaration> declaration = collect(false))
      add_type(scan_.program, *declaration, file_, {is_conditional(), scan_.packing.back()});
  }

  /// Takes the tokens up to a `;`, or to the brace that closes a kernel. Gives up on a dormant one whose branch ends.
  std::optional<Declaration> collect(bool is_kernel) {
    Declaration declaration;
    const bool is_dormant = !is_active();
    const size_t level = branches_.size();
    size_t expanded_to = 0;
    bool follows_directive = true;
    for (int braces = 0; peek().kind != Token::End;) {
      if (is_directive()) {
        expand(declaration, expanded_to);
        directive();
        if (is_dormant && (is_active() || branches_.size() < level)) return std::nullopt;
        follows_directive = true;
        continue;
      }
      const Token &token = tokens_[next_++];
      if (!is_kernel) file_.host_tokens.push_back(token);
      if (std::exchange(follows_directive, false)) declaration.blanks.push_back({token.where.offset});
      declaration.blanks.back().end = token.end();
      if (!is_active() && !is_dormant) continue;
      declaration.written.push_back(token);
      braces += (token == "{") - (token == "}");
      if (braces <= 0 && (token == ";" || (is_kernel && token == "}"))) break;
    }
    expand(declaration, expanded_to);
    const Token end = {.where = declaration.written.back().where};
    declaration.written.push_back(end);
    declaration.expanded.push_back(end);
    return declaration;
  }

  void expand(Declaration &declaration, size_t &from) try {
    const Tokens tokens =
        macros_.expand(std::span(declaration.written).subspan(std::exchange(from, declaration.written.size())));
    declaration.expanded.insert(declaration.expanded.end(), tokens.begin(), tokens.end());
  } catch (const Mistake &mistake) {
    if (!declaration.expansion_failure) declaration.expansion_failure = mistake.diagnostic;
  }

  void directive() {
    const size_t first = next_++;
    while (!peek().starts_line) ++next_;
    const std::span<const Token> line = std::span(tokens_).subspan(first, next_ - first);
    if (line.size() == 1) return;
    const Token &word = line[1];
    const std::span<const Token> rest = line.subspan(2);
    if (is_among(word.text, " if ifdef ifndef elif else endif ")) return branch(word, rest);
    if (!is_active()) return;
    if (word.kind == Token::Number || word == "line") return renumber(word == "line" ? rest : line.subspan(1));
    if (word == "error" && scan_.options.preprocesses) fail(word.where, "#error");
    if (rest.empty()) return;
    const Edit whole = {line.front().where.offset, line.back().end()};
    if (word == "define") macros_.define(rest);
    if (word == "undef") macros_.undefine(rest[0].text);
    if (word == "include" && rest[0].kind == Token::String) include(rest[0], whole);
    if (word == "pragma" && rest[0] == "pack") pack(rest);
    if (word == "pragma" && rest[0] == "once") {
      scan_.read_once.insert(fs::path(file_.source.name).lexically_normal());
      file_.edits.push_back(whole);
    }
  }

  void branch(const Token &word, std::span<const Token> condition) {
    const bool is_guard = &word == &tokens_[1] && word == "ifndef" && peek(1) == "define" && peek(2) == tokens_[2].text;
    if (word.text.starts_with("if")) branches_.push_back({word.where, false, !is_active(), is_guard});
    if (branches_.empty()) fail(word.where, "this has no #if");
    if (word == "endif") return branches_.pop_back();
    Branch &branch = branches_.back();
    branch.is_active = !branch.was_taken && (word == "else" || holds(word, condition));
    branch.was_taken |= branch.is_active;
  }

  bool holds(const Token &word, std::span<const Token> condition) {
    if (word.text.ends_with("def"))
      return (!condition.empty() && macros_.is_defined(condition[0].text)) == (word == "ifdef");
    const std::optional<bool> result = macros_.holds(condition);
    // It may need macros from the system's headers, such as __GNUC_PREREQ.
    if (!result && scan_.options.preprocesses) fail(word.where, "this condition is not a constant expression");
    return result.value_or(false);
  }

  void pack(std::span<const Token> words) {
    std::vector<bool> &packing = scan_.packing;
    const bool pushes = std::ranges::count(words, "push", &Token::text),
               pops = std::ranges::count(words, "pop", &Token::text);
    if (pushes)
      packing.push_back(packing.back() || words.size() > 4);
    else if (!pops)
      packing.back() = words.size() > 3;
    else if (packing.size() > 1)
      packing.pop_back();
  }

  void renumber(std::span<const Token> words) {
    const std::optional<Integer> line = words.empty() ? std::nullopt : integer_value(words[0]);
    if (!line || line->value > INT32_MAX / 2) return;
    std::string name;
    if (words.size() > 1 && words[1].kind == Token::String)
      for (size_t i = 1; i + 1 < words[1].text.size(); ++i)
        name += words[1].text[i += words[1].text.substr(i, 2) == "\\\\"];
    file_.source.renumber(words.back().where.offset, line->value, name);
  }

  /// A file that is not found is the host compiler's business.
  void include(const Token &quoted_name, const Edit &directive) {
    std::string name(quoted_name.text.substr(1, quoted_name.text.size() - 2));
    std::ranges::replace(name, '\\', '/');
    std::vector<std::string> folders = scan_.options.include_folders;
    folders.insert(folders.begin(), fs::path(file_.source.name).parent_path());
    for (const std::string &folder : folders) {
      const fs::path path = (fs::path(folder) / name).lexically_normal();
      const std::optional<std::string> text = scan_.options.read_file ? scan_.options.read_file(path) : std::nullopt;
      if (!text) continue;
      if (!text->starts_with(generated_mark)) scan_included(path, *text, directive);
      return;
    }
  }

  void scan_included(const fs::path &path, const std::string &text, const Edit &directive) {
    if (depth_ == limits::nesting)
      fail({&file_.source, directive.begin}, "includes nest more than {} deep", limits::nesting);
    File &included = scan_.program.files.emplace_back(path, scan_.read_once.contains(path) ? "" : text);
    included.parent = &file_;
    included.directive = directive;
    const auto was_brook = [&](const File &file) { return file.is_brook && file.source.name == path; };
    // Left to the host's compiler, such a name would find the generated header.
    const bool is_shadowed = path.filename() == scan_.options.base_name + ".h";
    if (is_among(path.extension().native(), " .br .brh .bri ") || is_shadowed ||
        std::ranges::any_of(scan_.program.files, was_brook))
      for (File *file = &included; file; file = file->parent) file->is_brook = true;
    Scanner(scan_, included, depth_ + 1, is_conditional()).run();
  }

  Scan &scan_;
  Macros &macros_;
  File &file_;
  const Tokens tokens_;
  const unsigned depth_;
  const bool is_conditional_;
  size_t next_ = 0;
  int braces_ = 0, brackets_ = 0;
  std::vector<Branch> branches_;
};

} // namespace

void scan(Program &program, const Options &options) {
  std::string definitions;
  for (std::string definition : options.definitions) {
    const size_t equals = definition.find('=');
    definitions +=
        fmt::format("#define {}\n", equals == definition.npos ? definition + " 1" : definition.replace(equals, 1, " "));
  }
  program.command_line = std::make_unique<File>("<command line>", definitions);
  program.files.front().is_brook = true;
  Scan scan = {program, options};
  Scanner(scan, *program.command_line, 0, false).run();
  Scanner(scan, program.files.front(), 0, false).run();
  for (const Declaration &declaration : scan.dormant) add_kernel(program, options, declaration, true);
}

} // namespace runnel::brcc
