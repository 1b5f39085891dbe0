#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace runnel {

/// A RUNNEL_* environment variable. A released name and its meaning never change.
struct Setting {
  const char *name;
  const char *values;
  const char *help;

  /// The variable's value now, or empty.
  std::string_view text() const;
  /// Whether it is set to anything but "" or "0".
  bool enabled() const;
  /// Its value if that is a whole number. Any other value is reported on stderr and ignored.
  std::optional<unsigned long> number() const;
};

namespace settings {
#define SETTING(identifier, name, values, help) inline constexpr Setting identifier{name, values, help};
#include "support/settings.def"
#undef SETTING

std::span<const Setting> all();
} // namespace settings

} // namespace runnel
