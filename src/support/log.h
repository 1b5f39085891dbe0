#pragma once

#include <fmt/core.h>

#include <string_view>

namespace runnel {

bool log_enabled();
void write_to_stderr(std::string_view message);

/// Always shown. Only for a setting that cannot be honoured.
template <class... Args> void warn(fmt::format_string<Args...> message, Args &&...args) {
  write_to_stderr(fmt::format(message, std::forward<Args>(args)...));
}

/// Shown under RUNNEL_LOG.
template <class... Args> void log(fmt::format_string<Args...> message, Args &&...args) {
  if (log_enabled()) warn(message, std::forward<Args>(args)...);
}

} // namespace runnel
