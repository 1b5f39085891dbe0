#include "check/reports.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace runnel::test {

std::ostream &operator<<(std::ostream &stream, const Report &report) { return stream << '\n' << report.text; }

std::vector<Report> take_reports() {
  std::vector<Report> reports;
  std::map<std::string, size_t> positions;
  const char *path = std::getenv("RUNNEL_CHECK_LOG");
  std::ifstream log(path);
  for (std::string line; std::getline(log, line);) {
    const auto entry = nlohmann::json::parse(line);
    if (entry.contains("kind")) {
      positions[entry["id"]] = reports.size();
      Report &report = reports.emplace_back(entry["kind"], entry["text"]);
      for (const auto &location : entry["locations"])
        if (location["line"] != 0) report.lines.insert(location["line"].get<unsigned>());
    }
    if (positions.contains(entry["id"])) reports[positions[entry["id"]]].count += entry["count"].get<uint64_t>();
  }
  std::filesystem::remove(path);
  return reports;
}

testing::Matcher<const std::vector<Report> &> is_one(const std::string &kind, const std::string &words) {
  using namespace testing;
  return ElementsAre(AllOf(Field(&Report::kind, kind), Field(&Report::text, HasSubstr(words))));
}

std::string json_at(const std::string &text, const std::string &pointer) {
  return nlohmann::json::parse(text).at(nlohmann::json::json_pointer(pointer)).dump();
}

} // namespace runnel::test

int main(int argc, char **argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--guest") return runnel::test::run_guest(argv[2]);
  int status = 0;
  {
    const runnel::test::PrivateDriver driver;
    setenv("RUNNEL_CHECK", "all", 0);
    setenv("RUNNEL_CHECK_LOG", (std::getenv("XDG_CACHE_HOME") + std::string("/reports")).c_str(), 1);
    testing::InitGoogleTest(&argc, argv);
    status = RUN_ALL_TESTS();
  }
  std::fflush(nullptr);
  std::_Exit(status); // The checker would fail this process for the faults that it was meant to find.
}
