#include "check_output.h"

#include "support/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <set>

namespace runnel::cli {
namespace {

using Json = nlohmann::json;

bool is_error(const Json &report) { return report["severity"] == "error"; }

std::string uri_of(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_plain =
        std::isalnum(static_cast<unsigned char>(c)) || std::string_view("/._-~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

bool has_text(const Json &field) { return !field.get<std::string>().empty(); }

Json sarif_location(const Json &frame) {
  Json location = Json::object();
  if (has_text(frame["function"]))
    location["logicalLocations"].push_back({{"name", frame["function"]}, {"kind", "function"}});
  if (frame["line"] == 0) return location;
  Json region{{"startLine", frame["line"]}};
  if (frame["column"] != 0) region["startColumn"] = frame["column"];
  location["physicalLocation"] = {{"artifactLocation", {{"uri", uri_of(frame["file"].get<std::string>())}}},
                                  {"region", region}};
  if (has_text(frame["source"])) location["physicalLocation"]["region"]["snippet"]["text"] = frame["source"];
  return location;
}

Json sarif_result(const Json &report) {
  std::string text = report["message"];
  if (has_text(report["fix"])) text += ". Likely fix: " + report["fix"].get<std::string>();
  Json result{{"ruleId", report["kind"]},
              {"level", report["severity"]},
              {"message", {{"text", text}}},
              {"occurrenceCount", report["count"]},
              {"partialFingerprints", {{"runnelId/v1", report["id"]}}}};
  for (int index = 0; const Json &place : report["locations"]) {
    Json location = sarif_location(place), frames = Json::array();
    location["id"] = index;
    location["message"]["text"] = place["label"];
    result[index++ == 0 ? "locations" : "relatedLocations"].push_back(location);
    for (const Json &frame : place["stack"]) frames.push_back({{"location", sarif_location(frame)}});
    if (frames.size() > 1) result["stacks"].push_back({{"message", location["message"]}, {"frames", frames}});
  }
  return result;
}

} // namespace

struct CheckLog::Reports {
  std::vector<Json> list;
};

CheckLog::CheckLog(const std::string &path) : reports_(std::make_unique<Reports>()) {
  std::vector<Json> &list = reports_->list;
  std::map<std::string, size_t> positions;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    Json entry = Json::parse(line, nullptr, false);
    if (!entry.is_object()) continue; // A process was killed as it wrote.
    const std::string id = entry["id"];
    if (const auto known = positions.find(id); known != positions.end()) {
      Json &count = list[known->second]["count"];
      count = count.get<uint64_t>() + entry["count"].get<uint64_t>();
    } else if (entry.contains("kind")) {
      entry.erase("version");
      positions[id] = list.size();
      list.push_back(std::move(entry));
    }
  }
}

CheckLog::~CheckLog() = default;

size_t CheckLog::error_count() const { return std::ranges::count_if(reports_->list, is_error); }

std::string CheckLog::summary() const {
  std::string text;
  for (const Json &report : reports_->list) {
    if (!is_error(report)) continue;
    const Json &places = report["locations"];
    const bool has_line = !places.empty() && places[0]["line"] != 0;
    text += fmt::format(
        "  {}{}: {}\n",
        has_line ? fmt::format("line {} of {}: ", places[0]["line"].get<int>(), places[0]["file"].get<std::string>())
                 : "",
        report["message"].get<std::string>(), counted(report["count"], "time"));
  }
  return text;
}

std::string CheckLog::to_json() const {
  return Json{{"version", 1}, {"errors", error_count()}, {"reports", reports_->list}}.dump(2) + "\n";
}

std::string CheckLog::to_sarif() const {
  Json rules = Json::array(), results = Json::array();
  std::set<std::string> kinds;
  for (const Json &report : reports_->list) {
    if (kinds.insert(report["kind"]).second) rules.push_back({{"id", report["kind"]}});
    results.push_back(sarif_result(report));
  }
  const Json driver{{"name", "Runnel"}, {"version", RUNNEL_VERSION}, {"rules", rules}};
  const Json run{{"tool", {{"driver", driver}}}, {"results", results}};
  return Json{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
              {"version", "2.1.0"},
              {"runs", Json::array({run})}}
             .dump(2) +
         "\n";
}

} // namespace runnel::cli
