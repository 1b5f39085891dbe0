// A build tool that makes the archive of builtins/archive.h.
//   pack_builtins split OUTPUT INPUT.ll       makes one source file's archive
//   pack_builtins merge OUTPUT ARCHIVE...     joins archives
#include "../archive.h"
#include "pack.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace runnel::builtins {

void stop(const llvm::Twine &reason) {
  llvm::errs() << "pack_builtins: " << reason << '\n';
  std::exit(1);
}

namespace {

std::string read_file(const char *path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) stop(llvm::Twine(path) + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

void read_archive(const char *path, std::vector<Piece> &pieces) {
  const std::string bytes = read_file(path);
  const Archive archive(bytes.data());
  std::map<uint32_t, Piece> by_offset;
  for (const Archive::Entry &entry : archive.entries()) {
    Piece &piece = by_offset[entry.module.offset];
    piece.bitcode = archive[entry.module];
    piece.symbols.emplace_back(archive[entry.name]);
  }
  for (auto &[offset, piece] : by_offset) pieces.push_back(std::move(piece));
}

std::string archive_of(const std::vector<Piece> &pieces) {
  std::map<std::string, size_t> piece_of;
  for (size_t i = 0; i < pieces.size(); i++)
    for (const std::string &symbol : pieces[i].symbols)
      if (!piece_of.emplace(symbol, i).second) stop(symbol + " is defined twice");

  const auto count = static_cast<uint32_t>(piece_of.size());
  std::string bytes(sizeof count + count * sizeof(Archive::Entry), '\0');
  const auto append = [&](const std::string &data) {
    bytes += data;
    return Archive::Range{static_cast<uint32_t>(bytes.size() - data.size()), static_cast<uint32_t>(data.size())};
  };
  std::vector<Archive::Range> modules;
  modules.reserve(pieces.size());
  for (const Piece &piece : pieces) modules.push_back(append(piece.bitcode));
  std::vector<Archive::Entry> entries;
  entries.reserve(count);
  for (const auto &[symbol, piece] : piece_of) entries.push_back({append(symbol), modules[piece]});
  std::memcpy(bytes.data(), &count, sizeof count);
  std::copy_n(reinterpret_cast<const char *>(entries.data()), count * sizeof(Archive::Entry), &bytes[sizeof count]);
  return bytes;
}

void run(std::span<char *> arguments) {
  const llvm::StringRef command = arguments.size() >= 3 ? arguments[0] : "";
  std::vector<Piece> pieces;
  if (command == "split") {
    llvm::LLVMContext context;
    pieces = split(*prepare(llvm::sys::path::stem(arguments[2]), read_file(arguments[2]), context));
  } else if (command == "merge") {
    for (const char *path : arguments.subspan(2)) read_archive(path, pieces);
  } else {
    stop("usage: pack_builtins split|merge OUTPUT INPUT...");
  }
  llvm::Error error = llvm::writeToOutput(arguments[1], [&](llvm::raw_ostream &output) {
    output << archive_of(pieces);
    return llvm::Error::success();
  });
  if (error) stop(llvm::toString(std::move(error)));
}

} // namespace
} // namespace runnel::builtins

int main(int argc, char **argv) { runnel::builtins::run({argv + 1, argv + argc}); }
