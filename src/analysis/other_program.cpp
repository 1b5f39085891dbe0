#include "analysis/other_program.h"

#include "analysis/source_file.h"
#include "support/files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

using namespace llvm;

namespace runnel::analysis {

std::optional<std::string> find_program(const std::vector<std::string> &names) {
  for (const std::string &name : names)
    if (const auto path = sys::findProgramByName(name); path && sys::fs::can_execute(*path)) return *path;
  return std::nullopt;
}

Ended run_program(const std::vector<std::string> &command) {
  const ScratchFolder folder;
  const std::string output = folder.path() / "output";
  const std::optional<StringRef> streams[] = {StringRef(), output, output};
  std::string error;
  const int status =
      sys::ExecuteAndWait(command[0], to_vector_of<StringRef>(command), std::nullopt, streams, 0, 0, &error);
  return {status == 0, read_file(output, largest_file).value_or("") + error};
}

} // namespace runnel::analysis
