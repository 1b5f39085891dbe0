#pragma once

#include "compiler/compiler.h"
#include "compiler/included_files.h"

#include <optional>

/// Successful builds in the disk cache, each with the state of the files that it included.
namespace runnel::compiler::build_cache {

/// Nothing if any of those files has changed.
std::optional<Result> load(const Digest &key);
void store(const Digest &key, const Result &result, const IncludedFiles &files);

} // namespace runnel::compiler::build_cache
