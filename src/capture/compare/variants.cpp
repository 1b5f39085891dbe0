#include "capture/compare/variants.h"

#include "capture/format/reader.h"
#include "capture/source/portable.h"
#include "support/perturbation.h"

#include <algorithm>
#include <bit>

namespace runnel::capture {
namespace {

constexpr const char *filtering = "the precision of linear filtering";

// Each function is defined before the macro that hides its own name.
constexpr const char *reversed = R"(
static size_t runnel_group(uint d) { return get_num_groups(d) - 1 - get_group_id(d); }
static size_t runnel_local(uint d) { return get_local_size(d) - 1 - get_local_id(d); }
static size_t runnel_global(uint d) { return 2 * get_global_offset(d) + get_global_size(d) - 1 - get_global_id(d); }
#define get_group_id runnel_group
#define get_local_id runnel_local
#define get_global_id runnel_global
)";

/// How many times its legal error each operation gets in the variants that mark the edge of doubt.
constexpr uint8_t doubt_gain = 16;

/// A literal is enough to compute with reals. A number in a comment costs only time.
bool has_reals(const Program &program) {
  bool found = false;
  for (const char *word : {"float", "double", "half", "image", "M_", "FLT_", "DBL_"}) found |= mentions(program, word);
  const auto look_for_literal = [&](std::string_view text) {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    found |= std::ranges::adjacent_find(text, [&](char a, char b) {
               return (is_digit(a) && std::string_view(".eEpP").find(b) != std::string_view::npos) ||
                      (a == '.' && is_digit(b));
             }) != text.end();
  };
  for_each_data(program, [&](const Data &data) { look_for_literal(data.bytes); });
  for (const Unit &unit : program.units) look_for_literal(unit.options);
  return found;
}

} // namespace

void Traits::add(const Program &program) {
  const bool opaque = program.units.empty() || !program.modules.empty();
  atomics |= opaque || mentions(program, "atomic_") || mentions(program, "atom_");
  collectives |= opaque || mentions(program, "sub_group") || mentions(program, "linear_id") ||
                 mentions(program, "work_group_scan") || mentions(program, "work_group_broadcast");
  reals |= opaque || has_reals(program);
  normalised_coordinates |= mentions(program, "CLK_NORMALIZED_COORDS_TRUE");
  if (opaque) open_choice = "the rounding of a program that has no source";
  for (const char *function : {"get_local_", "get_enqueued_local_size", "get_group_id", "get_num_groups",
                               "work_group_reduce", "work_group_scan", "work_group_broadcast", "work_group_a"})
    looks_at_groups |= mentions(program, function);
  if (mentions(program, "CLK_FILTER_LINEAR")) open_choice = filtering;
  if (mentions(program, "sub_group")) open_choice = "the size of sub-groups";
}

void Traits::add(const Sampler &sampler) {
  normalised_coordinates |= sampler.normalised;
  if (sampler.filter == CL_FILTER_LINEAR) open_choice = filtering;
}

void Traits::add(const Range &range) {
  if (looks_at_groups && !range.local[0]) open_choice = "the size of work-groups in a launch that gives none";
}

Traits Traits::of(const Snapshot &snapshot) {
  Traits traits;
  if (!snapshot.kernel.empty()) traits.add(snapshot.program);
  traits.add(snapshot.launch.range);
  for (const Sampler &sampler : snapshot.samplers) traits.add(sampler);
  return traits;
}

Traits Traits::of_recording(const std::string &path) {
  Traits traits;
  Reader reader(path);
  while (const auto record = reader.next()) {
    if (const auto *program = std::get_if<Program>(&*record)) traits.add(reader.load(*program));
    if (const auto *launch = std::get_if<Launch>(&*record)) traits.add(launch->range);
    if (const auto *sampler = std::get_if<Sampler>(&*record)) traits.add(*sampler);
  }
  return traits;
}

std::vector<Variant> rounding_variants(const Traits &traits) {
  using enum Perturbation::Pattern;
  constexpr std::pair<Perturbation::Pattern, uint8_t> pairs[] = {{Uniform, 1},          {ByValue, 1},
                                                                 {Uniform, doubt_gain}, {ByValue, doubt_gain},
                                                                 {BySite, doubt_gain},  {ByValue, doubt_gain}};
  std::vector<Variant> variants;
  for (uint32_t seed = 0; const auto &[pattern, gain] : pairs) {
    ++seed;
    for (const bool mirrored : {false, true}) {
      const Perturbation how{pattern, mirrored, traits.normalised_coordinates, gain, seed};
      variants.push_back({fmt::format("__attribute__((weak)) constant ulong {} = {}UL;\n", Perturbation::variable,
                                      std::bit_cast<uint64_t>(how)),
                          gain == 1});
      if (pattern == Uniform) variants.back().flushes_subnormals = mirrored;
    }
    if (!traits.reals) break;
  }
  return variants;
}

Variant reversed_order() { return {reversed}; }

void Variant::apply_to(Snapshot &snapshot) const {
  snapshot.prelude += prelude;
  if (!flushes_subnormals) return;
  for (Unit &unit : snapshot.program.units) {
    for (size_t at = 0; (at = unit.options.find(flushing_option)) != std::string::npos;)
      unit.options.erase(at, flushing_option.size());
    if (*flushes_subnormals) unit.options.append(" ").append(flushing_option);
  }
}

} // namespace runnel::capture
