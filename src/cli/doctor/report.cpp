#include "report.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace runnel::cli::doctor {

void Report::heading(const char *title) { waiting_heading_ = title; }

void Report::print(const char *label, const std::string &text) {
  if (waiting_heading_) fmt::print("{}\n", std::exchange(waiting_heading_, nullptr));
  fmt::print("  {:<8} {}\n", label, printable(text));
  std::fflush(stdout);
}

void Report::warning(const std::string &finding, const std::string &remedy) {
  ++warnings_;
  print("warning", finding);
  print("", "Remedy: " + remedy);
}

void Report::problem(const std::string &finding, const std::string &remedy) {
  ++problems_;
  print("problem", finding);
  print("", "Remedy: " + remedy);
}

int Report::conclude() const {
  fmt::print("\nFound {} and {}.\n", counted(problems_, "problem"), counted(warnings_, "warning"));
  return problems_ != 0;
}

std::string shell_word(const std::string &text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("/._-+").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

} // namespace runnel::cli::doctor
