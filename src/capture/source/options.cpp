#include "capture/source/options.h"

#include "support/error.h"
#include "support/option_words.h"

namespace runnel::capture {

std::string BuildOptions::Definition::as_directive() const {
  std::string line = text.substr(0, text.find_first_of("\r\n"));
  if (!defines) return line;
  const size_t equals = line.find('=');
  return equals == std::string::npos ? line + " 1" : line.replace(equals, 1, " ");
}

BuildOptions::BuildOptions(const std::string &text) {
  std::vector<std::string> words;
  try {
    words = split_options(text, CL_INVALID_BUILD_OPTIONS);
  } catch (const Error &) {
    return;
  }
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string &word = words[at];
    const auto value = [&](size_t name) {
      return word.size() == name && at + 1 < words.size() ? words[++at] : word.substr(name);
    };
    if (word.starts_with("-D") || word.starts_with("-U"))
      definitions.push_back({word[1] == 'D', value(2)});
    else if (word.starts_with("-I"))
      folders.push_back(value(2));
    else if (word.starts_with("-include"))
      forced_files.push_back(value(8));
    else if (word == "-cl-nv-arch" || word == "-cl-nv-maxrregcount" || word == "-cl-nv-opt-level")
      others.push_back(word + ' ' + value(word.size()));
    else
      others.push_back(word);
  }
}

} // namespace runnel::capture
