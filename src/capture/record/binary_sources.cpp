#include "capture/record/binary_sources.h"

#include "capture/format/reader.h"
#include "capture/format/writer.h"
#include "support/files.h"
#include "support/log.h"

#include <fcntl.h>

#include <random>

namespace runnel::capture::record {
namespace {

namespace fs = std::filesystem;

fs::path folder() {
  require(!cache_home().empty(), bad_input, "neither XDG_CACHE_HOME nor HOME is set");
  const fs::path path = cache_home() / "runnel-record";
  create_private_directories(path);
  return path;
}

/// Each entry is a recording of one program.
std::string entry_for(std::string_view binary) {
  const Hash128 hash = hash128(binary);
  return folder() / fmt::format("{:016x}{:016x}", hash[0], hash[1]);
}

/// It changes when the folder is emptied, so that no program goes on finding binaries whose sources are lost.
std::string stored_mark() {
  std::string fresh = fmt::format("{:08x}", std::random_device()());
  try {
    const std::string path = folder() / "mark";
    if (const auto mark = read_file(path, fresh.size())) return *mark;
    replace_file(path, fresh);
  } catch (const std::exception &error) {
    log("cannot keep the sources of binaries: {}", error.what());
  }
  return fresh;
}

} // namespace

void remember_sources(std::string_view binary, const Program &recipe) try {
  const std::string path = entry_for(binary), draft = draft_name(path);
  Writer writer(File(draft, O_RDWR | O_CREAT));
  Program stored = writer.store(recipe);
  stored.id = 1;
  writer.write(stored);
  writer.write(End{});
  writer.flush();
  fs::rename(draft, path);
} catch (const std::exception &error) {
  log("cannot keep the sources of a binary: {}", error.what());
}

std::optional<Program> recall_sources(std::string_view binary) try {
  Reader reader(entry_for(binary));
  return reader.load(std::get<Program>(reader.next().value()));
} catch (const std::exception &) {
  return std::nullopt;
}

const std::string &driver_version_mark() {
  static const auto *const mark = new std::string(" recorded-" + stored_mark());
  return *mark;
}

} // namespace runnel::capture::record
