#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace runnel::cli {

/// Turns the logs that a checked program writes into the files that the user asked for.
class CheckFiles {
public:
  /// Each is empty if it is not wanted.
  struct Names {
    std::string log, json, sarif;
  };

  /// `reports` is the program's log, in a folder of its own. Its ranks write theirs beside it.
  CheckFiles(Names names, std::filesystem::path reports);

  /// Brings the files up to date. While the program runs, it leaves out what cannot be written twice, such as a pipe.
  void update(bool has_ended);
  /// Warns of the files of ranks that this run did not have, which a pattern would take for its own.
  void warn_of_older_ranks() const;

private:
  void update(const std::filesystem::path &reports, const Names &names, bool has_ended);
  std::string name_for_rank(const std::string &name, unsigned rank) const;

  Names names_;
  std::filesystem::path reports_;
  std::map<std::filesystem::path, size_t> taken_; ///< How many bytes of each log the files hold.
};

} // namespace runnel::cli
