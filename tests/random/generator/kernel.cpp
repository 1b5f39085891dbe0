// The kernel as a whole: its arguments, its helpers, and the digest of its private objects.
#include "generator.h"
#include "special_values.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace runnel::random_kernels {
namespace {

constexpr const char *preamble = "#pragma OPENCL FP_CONTRACT OFF\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

constexpr const char *shared_definitions[] = {
    "typedef struct { uint w; ushort h[2]; uchar b[4]; int n; } packet;\n",
    "typedef struct { short h[3]; uchar tag; long q; uint2 v; int n; } record;\n",
    "typedef union { uint w[6]; uchar b[24]; short h[12]; ulong q[3]; } blob;\n",
    "packet twist(packet p, uint k) { p.b[k & 3] ^= (uchar)p.w; if (k & 4) return p; p.w += k; return p; }\n",
    "uint float_bits(float x) { return x != x ? 1u : as_uint(x + 0.0f); }\n",
    "ulong double_bits(double x) { return x != x ? 1UL : as_ulong(x + 0.0); }\n",
    "uint halves(ulong x) { return (uint)x + 3u * (uint)(x >> 32); }\n",
};

bool mentions(const Text &text, const Text &name) {
  for (size_t at = text.find(name); at != Text::npos; at = text.find(name, at + 1))
    if (!std::isdigit(text[at + name.size()])) return true;
  return false;
}

Text fold_scalar(const Text &digest, const Text &text, Type type) {
  const Text bits = type.is_real() ? format("{}_bits({})", type.name(), text) : text;
  return format("{0} = {0} * 33u + {1}({2});\n", digest, type.bits == 64 ? "halves" : "(uint)", bits);
}

Text fold(const Text &digest, const Text &text, Type type) {
  if (!type.is_vector()) return fold_scalar(digest, text, type);
  Text lines;
  for (int lane = 0; lane < type.lanes; ++lane)
    lines += fold_scalar(digest, format("{}.s{:x}", text, lane), type.element());
  return lines;
}

Text fold_member(const Text &digest, const Aggregate &aggregate, const Aggregate::Member &member) {
  const Text element = member.count ? format("{0}[e / {1}]{2}[e % {1}]", aggregate.name, member.count, member.name)
                                    : format("{}[e]{}", aggregate.name, member.name);
  return format("for (int e = 0; e < {}; e++) {{\n{}}}\n", aggregate.count * std::max(member.count, 1),
                fold(digest, element, member.type));
}

} // namespace

TestCase generate(uint64_t seed) { return Generator(seed).run(); }

TestCase Generator::run() {
  test_.modern = random_.chance(35);
  test_.portable = random_.chance(25);
  special_percent_ = random_.pick({0, 5, 5, 20});
  uses_groups_ = !is_tall_ && random_.chance(70);
  has_lone_items_ = !is_tall_ && random_.chance(20);
  has_column_groups_ = uses_groups_ && !has_lone_items_ && random_.chance(12);
  if (!is_tall_ && !uses_groups_ && !has_lone_items_ && random_.chance(30))
    row_length_ = random_.pick({16, 17, 24, 32, 33});
  choose_launches();
  choose_types();
  choose_statement_kinds();
  statements_left_ = random_.between(2, is_tall_ ? 4 : random_.pick({6, 10, 18}));
  for (const char *definition : shared_definitions) program_scope_ += cuttable(definition);

  const Text body = kernel_body();
  const Launch &first = test_.launches.front();
  const bool one_group_size = std::ranges::all_of(
      test_.launches, [&](const Launch &launch) { return !launch.driver_picks_group && launch.local == first.local; });
  const Text attribute = one_group_size && random_.chance(20)
                             ? cuttable(format("__attribute__((reqd_work_group_size({}, {}, {})))\n", first.local[0],
                                               first.local[1], first.local[2]))
                             : "";
  test_.draft = format("{}{}{}kernel void run({}) {{\n{}{}{}}}\n", preamble, program_scope_, attribute, parameters_,
                       kernel_declarations_, function_.declarations, body);
  return test_;
}

// A few types for each kernel make them meet more often than all types in every kernel would.
void Generator::choose_types() {
  usual_index_type_ = random_.pick({int_type, int_type, uint_type, uint_type, ulong_type, long_type});
  types_ = {random_.pick({uint_type, int_type})};
  for (int64_t more = random_.between(0, 3); more > 0; --more) {
    const Type element = random_.pick({char_type, uchar_type, short_type, ushort_type, int_type, uint_type, long_type,
                                       ulong_type, float_type, float_type, double_type});
    const int lanes = random_.chance(25) ? random_.pick({2, 2, 3, 3, 3, 4, 4, 4, 4, 8, 16}) : 1;
    types_.push_back(element.with_lanes(element.bits * lanes > 256 ? 4 : lanes));
  }
}

Text Generator::kernel_body() {
  const Index item = named("item", item_number(index_type()));
  const Text result = test_.buffers[add_buffer_argument("result", uint_type, item.high + 1)].name;
  const Text leave = format("{{ {}[{}] ^= {}; return; }}", result, item.text, variable_of(uint_type, false).name);

  Text body;
  if (!uses_groups_ && random_.chance(40))
    body = cuttable(format("if ({} >= {}) return;\n", item.text,
                           known_at_launch(item.high + 1 - random_.below(item.high / 4 + 1)).text));
  if (is_tall_) body += matrix_product();
  if (uses_groups_) {
    const int left_for_tail = random_.below(statements_left_ / 2 + 1);
    const Scope converged{.converged = true, .jumps = {{leave, true}}};
    while (statements_left_ > left_for_tail) body += statement(converged);
  }
  const Scope tail{.after_last_barrier = true, .jumps = {{leave, false}}};
  while (statements_left_ > 0) body += statement(tail);
  return format("{}uint digest = 0;\n{}{}[{}] += digest;\n", body, fold_private_objects("digest"), result, item.text);
}

Text Generator::fold_private_objects(const Text &digest) {
  Text lines;
  for (const Variable &variable : function_.variables) lines += cuttable(fold(digest, variable.name, variable.type));
  for (const Aggregate &aggregate : function_.aggregates)
    for (const Aggregate::Member &member : aggregate.members) {
      lines += cuttable(fold_member(digest, aggregate, member));
      if (aggregate.type_name == "blob") break;
    }
  return lines;
}

Text Generator::call_helper(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const Text name = fresh_name("helper");
  const Variable passed{fresh_name("v"), any_type(), false}, pointed{fresh_name("p"), any_type().element(), false};
  Function callee{.variables = {passed}, .pointers = {pointed}};
  Text parameters = format("{} {}, {} *{}", passed.type.name(), passed.name, pointed.type.name(), pointed.name);
  Text shared_arguments;
  if (random_.chance(50)) {
    const Aggregate shared = callee.aggregates.emplace_back(aggregate());
    parameters += format(", {} *{}", shared.type_name, shared.name);
    shared_arguments += ", " + shared.name;
  }

  const int calls = random_.chance(25) ? 2 : 1;
  Scope inside = scope.nested(random_.chance(60), calls);
  inside.after_last_barrier = false;
  inside.counters.clear();
  Function caller = std::exchange(function_, callee);
  inside.jumps = {{format("return {};", convert({passed.name, passed.type}, uint_type)), inside.converged}};
  Text body = statements(inside);
  body += format("uint digest = 0;\n{}return digest;\n", fold_private_objects("digest"));
  body = function_.declarations + body;
  function_ = std::move(caller);

  for (const KernelName &outer : kernel_names_)
    if (mentions(body, outer.name)) {
      const int passage = passages_++;
      parameters += mark_passage(passage, format(", {} {}", outer.type_text, outer.name), "");
      shared_arguments += mark_passage(passage, ", " + outer.name, "");
    }
  const char *attribute = random_.pick({"", "", "static ", "__attribute__((noinline)) "});
  program_scope_ += cuttable(format("{}uint {}({}) {{\n{}}}\n", attribute, name, parameters, body));

  Text lines;
  for (int call = 0; call < calls; ++call) {
    const Text returned = fresh_name("t");
    lines += format("{{\nuint {} = {}({}, {}{});\n{}}}\n", returned, name, value(passed.type, scope, 1),
                    address(pointed.type, scope), shared_arguments, combine_into(place(scope), {returned, uint_type}));
  }
  return lines;
}

void Generator::add_argument(const Argument &argument, const Text &type_text) {
  test_.arguments.push_back(argument);
  parameters_ += format("{}{} {}", parameters_.empty() ? "" : ", ", type_text, argument.name);
  kernel_names_.push_back({argument.name, type_text});
}

size_t Generator::add_buffer(const Text &name, Type element, size_t count) {
  test_.buffers.push_back({name, element, count, random_.bits(), random_.chance(25)});
  if (dares(20)) test_.buffers.back().gap = random_.chance(50) ? random_.between(1, 127) : 1 << random_.below(7);
  return test_.buffers.size() - 1;
}

size_t Generator::add_buffer_argument(const char *prefix, Type element, size_t count) {
  const Text name = fresh_name(prefix);
  const size_t buffer = add_buffer(name, element, count);
  add_argument({Argument::Memory, name, element, std::vector<int64_t>(test_.launches.size(), buffer)},
               format("global {}{} *{}", prefix == Text("in") ? "const " : "", element.name(),
                      random_.chance(20) ? "restrict" : ""));
  return buffer;
}

Text Generator::add_kernel_value(const char *prefix, const Text &type_text, const Text &value) {
  Text name = fresh_name(prefix);
  kernel_declarations_ += cuttable(format("{} {} = {};\n", type_text, name, value));
  kernel_names_.push_back({name, type_text});
  return name;
}

Index Generator::named(const char *prefix, const Index &index) {
  return {add_kernel_value(prefix, index.type.name(), index.text), index.type, index.low, index.high};
}

// Launches differ in their scalars, so code that was specialised for one launch is wrong for the next.
Index Generator::scalar_argument(Type type, int64_t low, int64_t high) {
  Argument argument{Argument::Scalar, fresh_name("arg"), type};
  for (size_t launch = 0; launch < test_.launches.size(); ++launch)
    argument.values.push_back(launch && random_.chance(40) ? argument.values[0] : random_.between(low, high));
  add_argument(argument, type.name());
  const auto [least, most] = std::ranges::minmax(argument.values);
  return {argument.name, type, least, most};
}

Index Generator::known_at_launch(int64_t value) {
  return random_.chance(50) ? constant(value) : scalar_argument(random_.pick({int_type, uint_type}), value, value);
}

/// `value` wraps into the type.
Index Generator::known_at_launch(Wide value, Type type) {
  Index known = constant(wrap(value, type), type);
  if (random_.chance(50)) return known;
  known.text = fresh_name("arg");
  add_argument({Argument::Scalar, known.text, type, std::vector<int64_t>(test_.launches.size(), known.low)},
               type.name());
  return known;
}

Text Generator::special_argument(Type type) {
  if (special_arguments_.empty() || random_.chance(50)) {
    Argument argument{Argument::Scalar, fresh_name("arg"), (random_.chance(70) ? type : any_type()).element()};
    for (size_t launch = 0; launch < test_.launches.size(); ++launch)
      argument.values.push_back(launch && random_.chance(60)
                                    ? argument.values[0]
                                    : wrap(special_bits(random_, argument.type), argument.type));
    add_argument(argument, argument.type.name());
    return convert(special_arguments_.emplace_back(Place{argument.name, argument.type}), type);
  }
  return convert(random_.pick(special_arguments_), type);
}

} // namespace runnel::random_kernels
