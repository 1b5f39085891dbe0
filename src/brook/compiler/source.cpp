#include "brook/compiler/source.h"

#include <iconv.h>

#include <algorithm>

namespace runnel::brcc {
namespace {

/// Stops at the first invalid character.
std::string from_utf16(std::string_view bytes) {
  std::string text(2 * bytes.size(), 0);
  char *in = const_cast<char *>(bytes.data()), *out = text.data();
  size_t unread = bytes.size(), room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::string(bytes);
  const bool is_valid = iconv(converter, &in, &unread, &out, &room) != static_cast<size_t>(-1);
  iconv_close(converter);
  return is_valid ? text.substr(0, text.size() - room) : std::string(bytes);
}

std::string normalised(std::string_view bytes) {
  const bool is_wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  const std::string narrow = is_wide ? from_utf16(bytes) : std::string();
  if (is_wide) bytes = narrow;
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (bytes.ends_with('\x1A')) bytes.remove_suffix(1); // The end-of-file mark of DOS.
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i)
    if (bytes[i] != '\r')
      text += bytes[i];
    else if (!bytes.substr(i + 1).starts_with('\n') && !bytes.substr(i + 1).starts_with("\r\n"))
      text += '\n';
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

} // namespace

Source::Source(std::string name, std::string_view bytes) : name(std::move(name)), text(normalised(bytes)) {
  for (size_t start = 0; start < text.size(); start = text.find('\n', start) + 1) line_starts_.push_back(start);
  numberings_.push_back({0, 1, this->name});
}

size_t Source::line_index(size_t offset) const {
  return std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin() - 1;
}

Source::Position Source::position(size_t offset) const {
  const size_t index = line_index(offset), start = line_starts_[index];
  const Numbering &numbering = std::ranges::upper_bound(numberings_, index, {}, &Numbering::first_index)[-1];
  const size_t end = index + 1 < line_starts_.size() ? line_starts_[index + 1] : text.size();
  return {numbering.file, numbering.line + index - numbering.first_index, offset - start + 1,
          std::string_view(text).substr(start, end - 1 - start)};
}

void Source::renumber(size_t offset, size_t line, std::string file) {
  if (file.empty()) file = numberings_.back().file;
  numberings_.push_back({line_index(offset) + 1, line, std::move(file)});
}

std::string Diagnostic::rendered() const {
  const Source::Position at = where.position();
  // A preprocessor can make very long lines.
  constexpr size_t reach = 200;
  const size_t first = at.column > reach ? at.column - reach : 0;
  const std::string_view shown = at.line_text.substr(std::min(first, at.line_text.size()), 2 * reach);
  std::string indent(shown.substr(0, at.column - 1 - first));
  std::ranges::replace_if(indent, [](char c) { return c != '\t'; }, ' ');
  return fmt::format("{}:{}:{}: {}: {}\n{}\n{}^\n", at.file, at.line, at.column, is_error ? "error" : "warning",
                     message, shown, indent);
}

bool has_errors(const Diagnostics &diagnostics) { return std::ranges::any_of(diagnostics, &Diagnostic::is_error); }

} // namespace runnel::brcc
