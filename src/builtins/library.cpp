#include "builtins/library.h"

#include "builtins/archive.h"

#include <algorithm>

extern "C" const char runnel_builtin_archive[];

namespace runnel::builtins {

std::string_view module_defining(std::string_view symbol) {
  const Archive archive(runnel_builtin_archive);
  const auto entries = archive.entries();
  const auto found = std::partition_point(entries.begin(), entries.end(),
                                          [&](const Archive::Entry &entry) { return archive[entry.name] < symbol; });
  if (found == entries.end() || archive[found->name] != symbol) return {};
  return archive[found->module];
}

} // namespace runnel::builtins
