#include "support/settings.h"

#include "support/log.h"

#include <charconv>
#include <cstdlib>

namespace runnel {

std::string_view Setting::text() const {
  const char *value = std::getenv(name);
  return value ? value : "";
}

bool Setting::enabled() const { return !text().empty() && text() != "0"; }

std::optional<unsigned long> Setting::number() const {
  const std::string_view value = text();
  if (value.empty()) return std::nullopt;
  unsigned long parsed = 0;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), parsed);
  if (error == std::errc() && end == value.end()) return parsed;
  warn("ignoring {}={}, which is not a whole number", name, value);
  return std::nullopt;
}

std::span<const Setting> settings::all() {
  static constexpr Setting table[] = {
#define SETTING(identifier, name, values, help) identifier,
#include "support/settings.def"
#undef SETTING
  };
  return table;
}

} // namespace runnel
