#pragma once

#include <string>

namespace runnel::cli::doctor {

/// Prints findings as they are made. Whatever is amiss comes with its remedy.
class Report {
public:
  void heading(const char *title);
  void ok(const std::string &finding) { print("ok", finding); }
  void note(const std::string &finding) { print("note", finding); }
  /// Programs can use Runnel in spite of it.
  void warning(const std::string &finding, const std::string &remedy);
  void problem(const std::string &finding, const std::string &remedy);
  /// Gives the exit status.
  int conclude() const;

private:
  void print(const char *label, const std::string &text);

  const char *waiting_heading_ = nullptr; ///< A section with no findings is left out.
  unsigned warnings_ = 0, problems_ = 0;
};

/// One word for a shell, since remedies get pasted into one.
std::string shell_word(const std::string &text);
/// Empty if it is not set.
std::string variable(const char *name);

} // namespace runnel::cli::doctor
