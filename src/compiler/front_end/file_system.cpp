#include "compiler/front_end/file_system.h"

#include "compiler/front_end/prelude.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace runnel::compiler {
namespace {

namespace vfs = llvm::vfs;
using llvm::sys::fs::file_type;
using llvm::sys::fs::UniqueID;

struct Node {
  file_type type;
  UniqueID id;
  std::string_view contents;

  vfs::Status status(const llvm::Twine &path) const {
    return {path, id, {}, 0, 0, contents.size(), type, llvm::sys::fs::all_read};
  }
};

class OpenFile : public vfs::File {
public:
  OpenFile(const Node &node, const llvm::Twine &path) : status_(node.status(path)), contents_(node.contents) {}

  llvm::ErrorOr<vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(contents_, name.str());
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status status_;
  std::string_view contents_;
};

std::string without_dots(llvm::StringRef path) {
  llvm::SmallString<128> plain(path);
  llvm::sys::path::remove_dots(plain, /*remove_dot_dot=*/true);
  return plain.str().str();
}

class FileSystem : public vfs::ProxyFileSystem {
public:
  FileSystem(std::span<const Header> headers, IncludedFiles &files)
      : ProxyFileSystem(vfs::getRealFileSystem()), files_(files) {
    for (const PreludeFile &file : prelude()) embed(file.path, file.text);
    for (const Header &header : headers) embed(header.name, header.source);
  }

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine &path) override {
    const llvm::ErrorOr<Node> node = find(path.str());
    if (!node) return node.getError();
    return node->status(path);
  }

  bool exists(const llvm::Twine &path) override { return static_cast<bool>(find(path.str())); }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine &path) override {
    const llvm::ErrorOr<Node> node = find(path.str());
    if (!node) return node.getError();
    if (node->type == file_type::directory_file) return std::make_error_code(std::errc::is_a_directory);
    return std::make_unique<OpenFile>(*node, path);
  }

private:
  /// Of two headers with one name, the first counts.
  void embed(llvm::StringRef name, std::string_view contents) {
    const std::string path = without_dots(name);
    embedded_.try_emplace(path, file_type::regular_file, vfs::getNextVirtualUniqueID(), contents);
    for (llvm::StringRef folder = path; !(folder = llvm::sys::path::parent_path(folder)).empty();)
      embedded_.try_emplace(folder.str(), file_type::directory_file, vfs::getNextVirtualUniqueID(), "");
  }

  llvm::ErrorOr<Node> find(const std::string &path) {
    if (const auto found = embedded_.find(without_dots(path)); found != embedded_.end()) return found->second;
    const auto [entry, is_new] = files_.try_emplace(path);
    FileState &state = entry->second;
    if (is_new) state = FileState::at(path);
    const UniqueID id(state.device, state.inode);
    switch (state.kind) {
    case FileState::Kind::File: return Node{file_type::regular_file, id, state.contents};
    case FileState::Kind::Directory: return Node{file_type::directory_file, id, ""};
    case FileState::Kind::Unreadable: return std::make_error_code(std::errc::permission_denied);
    case FileState::Kind::TooLarge: return std::make_error_code(std::errc::file_too_large);
    case FileState::Kind::Missing: break;
    }
    return std::make_error_code(std::errc::no_such_file_or_directory);
  }

  std::map<std::string, Node> embedded_;
  IncludedFiles &files_;
};

} // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> make_file_system(std::span<const Header> headers, IncludedFiles &files) {
  return llvm::makeIntrusiveRefCnt<FileSystem>(headers, files);
}

} // namespace runnel::compiler
