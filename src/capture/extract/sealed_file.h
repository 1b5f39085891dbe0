// An output's last line shows whether anybody has edited the rest, as those who report a fault do.
#pragma once

#include <filesystem>
#include <string>

namespace runnel::capture {

/// Throws Error unless the path is free, or holds what `write_sealed` left there. `kind` is such as "the program".
void require_sealed_or_free(const std::filesystem::path &path, const char *kind, const std::string &recording);
/// For its owner alone, as is the recording.
void write_sealed(const std::filesystem::path &path, const std::string &text);

} // namespace runnel::capture
