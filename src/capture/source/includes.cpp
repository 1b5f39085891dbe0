#include "capture/source/includes.h"

#include "capture/source/macros.h"
#include "capture/source/options.h"
#include "support/files.h"

#include <algorithm>
#include <deque>

namespace runnel::capture {
namespace {

namespace fs = std::filesystem;
constexpr uint64_t file_limit = uint64_t{64} << 20;

struct Directive {
  std::string name;
  Tokens operands;
};

std::vector<Directive> directives_of(std::string_view text) {
  std::vector<Directive> directives;
  const Tokens tokens = tokenise(text);
  for (auto line = tokens.begin(); line != tokens.end();) {
    const auto next = std::find_if(line + 1, tokens.end(), [](const Token &token) { return token.starts_line; });
    if (*line == "#" && next - line >= 2) directives.push_back({line[1].text, {line + 2, next}});
    line = next;
  }
  return directives;
}

Truth negate(Truth truth) { return truth == Truth::Maybe ? truth : truth == Truth::No ? Truth::Yes : Truth::No; }

/// The open #if directives of one file.
class Branches {
public:
  explicit Branches(Truth file_reached) : levels_{{file_reached, Truth::No}} {}
  Truth reached() const { return levels_.back().reached; }

  void follow(const Directive &directive, const Macros &macros) {
    const std::string &name = directive.name;
    if (name == "if" || name == "ifdef" || name == "ifndef")
      levels_.push_back({Truth::No, Truth::Yes});
    else if (levels_.size() == 1 || (name != "elif" && name != "else" && name != "endif"))
      return;
    if (name == "endif") return levels_.pop_back();
    Truth holds = Truth::Yes;
    if (name.ends_with("if")) holds = macros.evaluate(directive.operands);
    if (name.ends_with("def") && !directive.operands.empty()) holds = macros.is_defined(directive.operands[0].text);
    if (name == "ifndef") holds = negate(holds);
    Level &level = levels_.back();
    level.reached = std::min({levels_[levels_.size() - 2].reached, level.none_taken, holds});
    level.none_taken = std::min(level.none_taken, negate(holds));
  }

private:
  struct Level {
    Truth reached, none_taken;
  };
  std::vector<Level> levels_;
};

class Gatherer {
public:
  Gatherer(const std::string &options, const EmbeddedHeaders &headers, const std::string &extensions)
      : options_(options), macros_(extensions) {
    unit_.options = options;
    for (const auto &[name, text] : headers) headers_[fs::path(name).lexically_normal()] = &text;
  }

  Unit gather(std::string source) {
    for (const auto &definition : options_.definitions) {
      if (definition.defines)
        macros_.define(tokenise(definition.as_directive()), Truth::Yes);
      else
        macros_.undefine(definition.text, Truth::Yes);
    }
    add("", std::move(source));
    for (const std::string &name : options_.forced_files) {
      const auto file = find(name, true, 0);
      if (!file) continue;
      unit_.forced_files.push_back(*file);
      scan(*file, Truth::Yes);
    }
    scan(0, Truth::Yes);
    for (size_t file = 0; file < scans_.size(); ++file)
      for (const auto &[begin, inclusion] : scans_[file].inclusions) unit_.files[file].inclusions.push_back(inclusion);
    return std::move(unit_);
  }

private:
  struct Scan {
    std::vector<Directive> directives;
    std::map<uint64_t, Inclusion> inclusions;
    bool seen = false, open = false;
  };

  size_t add(const std::string &name, std::string text) {
    scans_.push_back({directives_of(text)});
    unit_.files.push_back({name, Data::of(std::move(text))});
    return scans_.size() - 1;
  }

  std::optional<size_t> embedded(const fs::path &path) {
    const auto header = headers_.find(path.lexically_normal());
    if (header == headers_.end()) return std::nullopt;
    const auto [known, added] = numbers_.emplace(header->first, 0);
    if (added) known->second = add(header->first, *header->second);
    return known->second;
  }

  std::optional<size_t> on_disk(const fs::path &path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    if (error) return std::nullopt;
    if (const auto known = numbers_.find(real); known != numbers_.end()) return known->second;
    auto text = read_file(real, file_limit);
    if (!text) return std::nullopt;
    return numbers_[real] = add(fs::absolute(path, error), std::move(*text));
  }

  std::optional<size_t> find(const fs::path &name, bool quoted, size_t includer) {
    const fs::path beside = fs::path(unit_.files[includer].name).parent_path() / name;
    std::optional<size_t> file = quoted ? embedded(beside) : std::nullopt;
    if (!file && quoted) file = on_disk(beside);
    if (!file) file = embedded(name);
    for (const std::string &folder : options_.folders)
      if (!file) file = on_disk(folder / name);
    return file ? file : on_disk(name);
  }

  void include(size_t includer, const Tokens &operands, Truth reached) {
    const bool literal = operands[0] == "<" || operands[0].text[0] == '"';
    const std::string spelling = spell(literal ? operands : macros_.expand(operands).value_or(Tokens{}));
    const bool quoted = spelling.starts_with('"');
    const size_t close = spelling.find(quoted ? '"' : '>', 1);
    if ((!quoted && !spelling.starts_with('<')) || close == std::string::npos) {
      unit_.lacks_files |= reached != Truth::No;
      return;
    }
    const auto file = find(spelling.substr(1, close - 1), quoted, includer);
    if (!file) return;
    const Inclusion inclusion{operands[0].begin, operands.back().end, *file};
    auto &inclusions = scans_[includer].inclusions;
    if (reached != Truth::No || !inclusions.contains(inclusion.begin)) inclusions[inclusion.begin] = inclusion;
    scan(*file, reached);
  }

  void scan(size_t file, Truth reached) {
    Scan &state = scans_[file];
    if (state.open || (state.seen && (reached == Truth::No || --rescans_left_ < 0))) return;
    state.seen = state.open = true;
    Branches branches(reached);
    for (const Directive &directive : state.directives) {
      branches.follow(directive, macros_);
      const Tokens &operands = directive.operands;
      if (operands.empty()) continue;
      if (directive.name == "define") macros_.define(operands, branches.reached());
      if (directive.name == "undef") macros_.undefine(operands[0].text, branches.reached());
      if (directive.name == "include") include(file, operands, branches.reached());
      const auto probes = [](const Token &token) { return token == "__has_include"; };
      unit_.lacks_files |= branches.reached() != Truth::No && std::ranges::any_of(operands, probes);
    }
    state.open = false;
  }

  BuildOptions options_;
  Macros macros_;
  std::map<fs::path, const std::string *> headers_;
  std::map<fs::path, size_t> numbers_;
  std::deque<Scan> scans_;
  int rescans_left_ = 10'000;
  Unit unit_;
};

} // namespace

Unit gather_unit(std::string source, const std::string &options, const EmbeddedHeaders &headers,
                 const std::string &extensions) {
  if (source.find("include") == std::string::npos && options.find("-include") == std::string::npos)
    return {options, {{"", Data::of(std::move(source))}}};
  return Gatherer(options, headers, extensions).gather(std::move(source));
}

} // namespace runnel::capture
