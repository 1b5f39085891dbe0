#pragma once

#include "protocol/unit.h"

#include <map>
#include <optional>

/// What the analyser has found out, for views.h to show.
namespace runnel::analysis {

struct Line {
  std::string file; ///< A full path.
  unsigned number = 0;

  auto operator<=>(const Line &) const = default;
};

/// A branch or an access on a line. The words are those of the JSON form.
struct Note {
  Line line;
  unsigned column = 0;
  std::string_view kind;    ///< branch, loop, load or store.
  std::string_view pattern; ///< uniform or divergent; uniform, contiguous, strided, gathered, table or atomic.
  std::string_view space;   ///< Of an access.
  int64_t stride = 0;       ///< In bytes; 0 unless it is a constant.
  std::string detail;

  bool is_costly() const { return pattern == "divergent" || pattern == "strided" || pattern == "gathered"; }
  auto operator<=>(const Note &) const = default;
};

struct Vectorisation {
  struct Region {
    unsigned lanes, work_items;
    std::string layout;
  };
  unsigned width = 1; ///< The most lanes of any region.
  std::string reason;
  std::string assumptions;
  std::vector<Region> regions;
  std::map<Line, bool> in_lanes; ///< The lines that have vector code, and whether it runs with lanes off.
};

/// What a GPU's assembler says.
struct Resources {
  struct Figure {
    std::string_view key; ///< In the JSON form.
    std::string_view label;
    uint64_t value;
  };
  struct Occupancy {
    unsigned waves, most_waves;
    std::string_view unit;
    std::string remark;
  };
  std::vector<Figure> registers, spills;
  std::optional<Occupancy> occupancy;
  std::string absence; ///< Why there are no figures.
};

struct AssemblyLine {
  std::string text;
  Line from; ///< Number 0 if it has none.
};

struct KernelReport {
  compiler::KernelInfo info;
  Line line;
  uint64_t private_bytes = 0; ///< Of the variables that optimisation leaves in memory.
  uint64_t stack_bytes = 0;   ///< What each work-item takes of a GPU's local memory for some of those.
  uint64_t constant_bytes = 0;
  std::optional<Vectorisation> vectorisation;
  std::optional<Resources> resources;
  std::vector<Note> notes; ///< Sorted.
  std::vector<AssemblyLine> assembly;
};

struct Report {
  std::string file; ///< A full path.
  std::string target;
  std::string_view family;
  std::vector<KernelReport> kernels;
  std::map<std::string, std::vector<std::string>> sources; ///< The lines of each file that is mentioned.

  std::string_view text_of(const Line &line) const {
    const auto found = sources.find(line.file);
    return found != sources.end() && line.number - 1 < found->second.size() ? found->second[line.number - 1]
                                                                            : std::string_view();
  }
};

} // namespace runnel::analysis
