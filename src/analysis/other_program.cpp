#include "analysis/other_program.h"

#include "analysis/source_file.h"
#include "support/error.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace runnel::analysis {

TemporaryFile::TemporaryFile(std::string_view extension) {
  SmallString<128> path;
  const std::error_code error = sys::fs::createTemporaryFile("runnel", extension, path);
  require(!error, CL_OUT_OF_RESOURCES, "cannot make a temporary file: {}", error.message());
  path_ = path.str();
}

TemporaryFile::~TemporaryFile() { std::remove(path_.c_str()); }

std::optional<std::string> find_program(const std::vector<std::string> &names) {
  for (const std::string &name : names)
    if (const auto path = sys::findProgramByName(name); path && sys::fs::can_execute(*path)) return *path;
  return std::nullopt;
}

Ended run_program(const std::vector<std::string> &command) {
  const TemporaryFile output("txt");
  const std::optional<StringRef> streams[] = {StringRef(), output.path(), output.path()};
  std::string error;
  const int status =
      sys::ExecuteAndWait(command[0], to_vector_of<StringRef>(command), std::nullopt, streams, 0, 0, &error);
  return {status == 0, read_regular_file(output.path()).value_or("") + error};
}

} // namespace runnel::analysis
