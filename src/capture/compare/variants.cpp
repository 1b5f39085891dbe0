#include "capture/compare/variants.h"

#include "capture/format/reader.h"
#include "capture/source/portable.h"
#include "capture/source/tokens.h"

namespace runnel::capture {
namespace {

constexpr const char *filtering = "the precision of linear filtering";

constexpr const char *unfused = R"(#pragma OPENCL FP_CONTRACT OFF
#define mad(a, b, c) ((a) * (b) + (c))
)";

// Each function is defined before the macro that hides its own name.
constexpr const char *reversed = R"(
static size_t runnel_group(uint d) { return get_num_groups(d) - 1 - get_group_id(d); }
static size_t runnel_local(uint d) { return get_local_size(d) - 1 - get_local_id(d); }
static size_t runnel_global(uint d) { return 2 * get_global_offset(d) + get_global_size(d) - 1 - get_global_id(d); }
#define get_group_id runnel_group
#define get_local_id runnel_local
#define get_global_id runnel_global
)";

void wrap(std::string &prelude, const char *wrapper, const char *parameters, const char *names,
          const char *prefix = "") {
  for (const Token &name : tokenise(names))
    prelude += fmt::format("#define {0}{1}({2}) {3}({0}{1}({2}))\n", prefix, name.text, parameters, wrapper);
}

/// Moves the result of each inexact built-in function by a few ulps, and that of the fast ones by far more.
std::string nudged(char sign, bool relaxed_math) {
  std::string prelude = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  const auto define = [&](const char *name, const char *type, const char *step) {
    for (const char *lanes : {"", "2", "3", "4", "8", "16"})
      prelude += fmt::format("static {0}{1} __attribute__((overloadable)) {2}({0}{1} runnel_x) "
                             "{{ return runnel_x * (1 {3} {4}); }}\n",
                             type, lanes, name, sign, step);
  };
  define("runnel_fine", "float", relaxed_math ? "0x1p-13f" : "0x1p-22f");
  define("runnel_fine", "double", "0x1p-51");
  define("runnel_coarse", "float", "0x1p-11f");
  wrap(prelude, "runnel_fine", "a",
       "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1 lgamma "
       "log log2 log10 log1p rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma length normalize degrees radians");
  wrap(prelude, "runnel_fine", "a, b", "atan2 atan2pi hypot pow pown powr rootn sincos dot cross distance");
  wrap(prelude, "runnel_fine", "a, b, c", "mix smoothstep");
  for (const char *prefix : {"native_", "half_"}) {
    wrap(prelude, "runnel_coarse", "a", "cos exp exp2 exp10 log log2 log10 recip rsqrt sin sqrt tan", prefix);
    wrap(prelude, "runnel_coarse", "a, b", "divide powr", prefix);
  }
  wrap(prelude, "runnel_coarse", "a", "fast_length fast_normalize");
  wrap(prelude, "runnel_coarse", "a, b", "fast_distance");
  return prelude;
}

} // namespace

void Traits::add(const Program &program) {
  const bool opaque = program.units.empty();
  atomics |= opaque || mentions(program, "atomic_") || mentions(program, "atom_");
  collectives |= opaque || mentions(program, "sub_group") || mentions(program, "linear_id") ||
                 mentions(program, "work_group_scan") || mentions(program, "work_group_broadcast");
  reals |= mentions(program, "float") || mentions(program, "double");
  for (const char *function : {"get_local_", "get_enqueued_local_size", "get_group_id", "get_num_groups",
                               "work_group_reduce", "work_group_scan", "work_group_broadcast", "work_group_a"})
    looks_at_groups |= mentions(program, function);
  if (mentions(program, "CLK_FILTER_LINEAR")) open_choice = filtering;
  if (mentions(program, "sub_group")) open_choice = "the size of sub-groups";
  for (const Unit &unit : program.units)
    for (const char *option : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"})
      relaxed_math |= unit.options.find(option) != std::string::npos;
}

void Traits::add(const Sampler &sampler) {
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

std::vector<Variant> variants_for(const Traits &traits) {
  std::vector<Variant> variants{{unfused}, {nudged('+', traits.relaxed_math)}, {nudged('-', traits.relaxed_math)}};
  if (traits.atomics && !traits.collectives) variants.push_back({reversed, true});
  return variants;
}

} // namespace runnel::capture
