#include "capture/compare/device_macros.h"

#include "capture/source/portable.h"
#include "capture/source/tokens.h"

#include <algorithm>
#include <set>

namespace runnel::capture {
namespace {

constexpr std::string_view prefixes[] = {"__", "cl_", "cles_", "CL_", "FP_", "POCL_", "LLVM_", "CLANG_", "INTEL_"};
/// Their values matter, and not only in conditions. Others count as defined or not.
constexpr std::string_view numbers[] = {"__OPENCL_VERSION__", "__OPENCL_C_VERSION__",
                                        "__clang_major__",    "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE",
                                        "FP_ILOGB0",          "FP_ILOGBNAN"};
constexpr cl_long undefined = INT64_MIN;

void add_tested(std::set<std::string> &macros, std::string_view text) {
  const Tokens tokens = tokenise(text);
  bool in_condition = false;
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string &word = tokens[at].text, &next = tokens[at + 1].text;
    if (tokens[at].starts_line) in_condition = word == "#" && (next.starts_with("if") || next.starts_with("elif"));
    if (in_condition && !word.starts_with("__has_") && !word.starts_with("CL_VERSION_") &&
        std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); }))
      macros.insert(word);
  }
}

} // namespace

std::vector<std::string> device_macros_in(const Program &program) {
  if (program.units.empty()) return {};
  std::set<std::string> macros;
  for (const Unit &unit : program.units)
    for (const SourceFile &file : unit.files) add_tested(macros, file.text.bytes);
  for (const std::string_view name : numbers)
    if (mentions(program, name)) macros.emplace(name);
  return {macros.begin(), macros.end()};
}

std::optional<std::string> definitions_on(Worker &worker, const Program &program,
                                          const std::vector<std::string> &macros, double seconds) {
  std::string source = "kernel void probe(global long *values) {\n";
  for (size_t i = 0; i < macros.size(); ++i)
    source += fmt::format("#ifdef {}\nvalues[{}] = {};\n#endif\n", macros[i], i,
                          std::ranges::count(numbers, macros[i]) ? macros[i] : "1");
  std::vector<cl_long> values(macros.size(), undefined);
  const Memory memory{.id = 1, .size = values.size() * sizeof(cl_long)};
  const Snapshot probe{.program = {.units = {{program.units[0].options, {{"", Data::of(source + "}\n")}}}}},
                       .kernel = "probe",
                       .launch = {.range = {.global = {1}}, .arguments = {{Argument::Kind::Memory, memory.id}}},
                       .memories = {memory},
                       .roots = {memory.id},
                       .inputs = {std::string(reinterpret_cast<const char *>(values.data()), memory.size)}};
  const Reply reply = worker.ask({.kind = Request::Kind::Run, .snapshot = probe}, seconds);
  if (!reply.done()) return std::nullopt;
  std::memcpy(values.data(), reply.state[0].data(), memory.size);
  std::string prelude;
  for (size_t i = 0; i < macros.size(); ++i) {
    if (values[i] == undefined || std::ranges::count(numbers, macros[i]))
      prelude += fmt::format("#undef {}\n", macros[i]);
    if (values[i] != undefined)
      prelude += fmt::format("#ifndef {0}\n#define {0} ({1})\n#endif\n", macros[i], values[i]);
  }
  return prelude;
}

} // namespace runnel::capture
