#pragma once

#include <string>
#include <vector>

namespace runnel::cli {

struct Entry {
  std::string term, meaning;
};
using Entries = std::vector<Entry>;

/// What `--help` says of a command besides its options, which are described where they are declared.
struct Page {
  const char *name; ///< Empty for `runnel` itself.
  const char *summary;
  std::vector<const char *> usages; ///< What follows the name.
  std::vector<const char *> paragraphs;
  Entries arguments, examples, statuses;

  std::string usage() const;
  /// manuals/help_page.py reads this layout, to make the man pages and the completion scripts.
  std::string help(const Entries &options) const;
};

/// That of `runnel` itself comes first.
const std::vector<Page> &pages();
/// Throws if there is none.
const Page &page_of(const std::string &name);

} // namespace runnel::cli
