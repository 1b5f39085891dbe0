#pragma once

#include "compiler/front_end/front_end.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace runnel::compiler {

/// All that Clang can read: the prelude, then the embedded headers, then the disk. It looks at each path on the
/// disk once, and records in `files` what it found. Both arguments must outlive it and its buffers.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(std::span<const Header> headers, IncludedFiles &files);

} // namespace runnel::compiler
