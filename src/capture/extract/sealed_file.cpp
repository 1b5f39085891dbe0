#include "capture/extract/sealed_file.h"

#include "capture/format/blocks.h"
#include "capture/format/codec.h"
#include "support/files.h"
#include "support/outputs.h"

namespace runnel::capture {
namespace {

std::string seal_of(std::string_view text) { return fmt::format("/* runnel extract {:016x} */\n", hash64(text)); }

bool is_sealed(const std::string &path) {
  const std::string text = read_file(path, UINT64_MAX).value_or("");
  const size_t seal_size = seal_of("").size();
  return text.size() > seal_size && text.ends_with(seal_of(std::string_view(text).substr(0, text.size() - seal_size)));
}

} // namespace

void require_sealed_or_free(const std::filesystem::path &path, const char *kind, const std::string &recording) {
  require(!std::filesystem::is_other(path), bad_input, "{} is not a regular file", path.native());
  if (!is_sealed(path)) require_replaceable(path, {kind}, {recording});
}

void write_sealed(const std::filesystem::path &path, const std::string &text) {
  create_private_directories(path.parent_path());
  create_private(path);
  replace_file(path, text + seal_of(text));
}

} // namespace runnel::capture
