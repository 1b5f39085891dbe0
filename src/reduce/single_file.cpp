#include "reduce/single_file.h"

#include "capture/format/codec.h"
#include "capture/source/portable.h"
#include "capture/source/tokens.h"
#include "protocol/limits.h"

#include <set>

namespace runnel::reduce {
namespace {

using namespace capture;

class Paster {
public:
  explicit Paster(const PortableUnit &unit) : headers_(unit.headers) { paste(unit.preamble + unit.source); }

  std::string text;

private:
  void paste(std::string_view source) {
    const Tokens tokens = tokenise(source);
    size_t done = source.starts_with("\xef\xbb\xbf") ? 3 : 0;
    for (size_t at = 0; at + 2 < tokens.size(); ++at) {
      if (tokens[at] != "#" || !tokens[at].starts_line) continue;
      const auto header = std::ranges::find_if(
          headers_, [&](const PortableUnit::Header &one) { return tokens[at + 2] == '"' + one.name + '"'; });
      if (header == headers_.end() && !is_once(tokens, at)) continue;
      text += source.substr(done, tokens[at].begin - done);
      done = tokens[at + 2].end;
      if (header != headers_.end()) include(header - headers_.begin());
    }
    text += source.substr(done);
    require(text.size() <= compiler::limits::source_bytes, bad_input, "the source is too large with its headers");
  }

  static bool is_once(const Tokens &tokens, size_t at) {
    return tokens[at + 1] == "pragma" && tokens[at + 2] == "once";
  }

  /// A header that is within itself counts on its guard.
  void include(size_t index) {
    if (!open_.insert(index).second) return;
    const Tokens tokens = tokenise(headers_[index].text);
    bool is_guarded = false;
    for (size_t at = 0; at + 2 < tokens.size(); ++at) is_guarded |= tokens[at] == "#" && is_once(tokens, at);
    if (is_guarded) text += fmt::format("#ifndef HEADER_{0}_ONCE\n#define HEADER_{0}_ONCE\n", index);
    paste(headers_[index].text);
    text += is_guarded ? "\n#endif\n" : "\n";
    open_.erase(index);
  }

  const std::vector<PortableUnit::Header> &headers_;
  std::set<size_t> open_;
};

} // namespace

Unit as_single_file(const Unit &unit, const std::string &prelude) {
  const PortableUnit portable(unit, prelude, true);
  return {portable.options, {{"", Data::of(Paster(portable).text)}}, {}, unit.lacks_files};
}

} // namespace runnel::reduce
