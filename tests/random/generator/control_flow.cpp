// Branches, loops and jumps.
#include "generator.h"

#include <algorithm>

namespace runnel::random_kernels {
namespace {

/// Bounds the statements that one launch executes, over all its work-items.
constexpr int64_t work_limit = 150000;

void retarget(Scope &scope, const Text &jump) {
  std::erase_if(scope.jumps, [&](const Jump &each) { return each.statement == jump; });
  scope.jumps.push_back({jump, scope.converged});
}

} // namespace

// Each kernel draws on a random subset, since one feature often hides the faults of another.
void Generator::choose_statement_kinds() {
  static constexpr StatementKind optional_kinds[] = {
      {&Generator::assign_uniform, 6},
      {&Generator::use_private_memory, 3},
      {&Generator::copy_struct, 2},
      {&Generator::call_helper, 3},
      {&Generator::store, 8},
      {&Generator::displace, 4},
      {&Generator::store_vector, 2},
      {&Generator::store_bounded, 3},
      {&Generator::store_uniformly, 3},
      {&Generator::use_input_pointer, 3},
      {&Generator::grid_stride_loop, 3},
      {&Generator::inner_product, 3},
      {&Generator::pointer_walk, 3},
      {&Generator::row_sweep, 4},
      {&Generator::record_sweep, 2},
      {&Generator::sort_array, 2},
      {&Generator::column_walk, 6},
      {&Generator::read_pixel, 4},
      {&Generator::global_atomic, 3},
      {&Generator::atomic_on_own_element, 1},
      {&Generator::fence, 2},
      {&Generator::publish, 3},
      {&Generator::locked_update, 1},
      {&Generator::sub_group_total, 4},
      {&Generator::overflowing_loop, 4},
      {&Generator::short_circuit, 2},
      {&Generator::switch_statement, 4},
      {&Generator::counted_loop, 14},
      {&Generator::open_loop, 7},
      {&Generator::labelled_block, 4},
      {&Generator::irreducible_loop, 3},
      {&Generator::barrier, 6},
      {&Generator::exchange, 12},
      {&Generator::use_local_slice, 4},
      {&Generator::broadcast, 5},
      {&Generator::fill_with_halo, 6},
      {&Generator::reduce, 4},
      {&Generator::tally, 4},
      {&Generator::collective, 4},
  };
  statement_kinds_ = {
      {&Generator::assign, 16}, {&Generator::branch, 11}, {&Generator::jump, 10}, {&Generator::local_atomic, 20}};
  for (const StatementKind &kind : optional_kinds)
    if (random_.chance(55)) statement_kinds_.push_back(kind);
  if (has_lone_items_)
    statement_kinds_.insert(statement_kinds_.end(),
                            {{&Generator::record_sweep, 40}, {&Generator::use_local_slice, 10}});
  if (has_column_groups_) statement_kinds_.push_back({&Generator::read_column, 40});
  deep_barriers_ = uses_groups_ && random_.chance(45);
  if (deep_barriers_)
    statement_kinds_.insert(statement_kinds_.end(),
                            {{&Generator::barrier, 8}, {&Generator::exchange, 10}, {&Generator::counted_loop, 10}});
}

/// A kind of statement that does not suit the scope returns no text.
Text Generator::statement(const Scope &scope) {
  --statements_left_;
  int total = 0;
  for (const StatementKind &kind : statement_kinds_) total += kind.weight;
  for (;;) {
    auto kind = statement_kinds_.begin();
    for (int64_t ticket = random_.below(total); ticket >= kind->weight; ++kind) ticket -= kind->weight;
    if (const Text text = (this->*kind->write)(scope); !text.empty()) return cuttable(text);
  }
}

Text Generator::statements(const Scope &scope, int most) {
  Text text = statement(scope);
  for (int64_t more = random_.below(most); more > 0 && statements_left_ > 0; --more) text += statement(scope);
  return text;
}

Text Generator::branch(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const bool uniform = leans_uniform(scope, 35);
  const Text test = condition(scope.uniform(uniform));
  const Scope inside = scope.nested(uniform);
  const Text taken = statements(inside);
  const Text otherwise = random_.chance(45) ? cuttable(format(" else {{\n{}}}", statements(inside, 2))) : "";
  return cuttable(format("if {} {{\n{}}}{}\n", test, taken, otherwise), taken);
}

Text Generator::short_circuit(const Scope &scope) {
  const Text changed = variable_of(uint_type, false).name;
  const auto operand = [&] {
    return random_.chance(50) ? condition(scope.uniform(random_.chance(30)), 0)
                              : format("(({} += {}) & 2u)", changed, value(uint_type, scope, 0));
  };
  return format("if (({} {} {}) {} {}) {}", operand(), random_.pick({"&&", "||"}), operand(),
                random_.pick({"&&", "||"}), operand(), assign(scope));
}

Text Generator::switch_statement(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const bool uniform = leans_uniform(scope, 35);
  Scope inside = scope.nested(uniform && random_.chance(80));
  retarget(inside, "break;");
  const int64_t cases = random_.between(2, 5), default_at = random_.below(cases + 2);
  Text text = format("switch ({}) {{\n", fit(index(scope.uniform(uniform)), cases + 2).text);
  for (int64_t number = 0; number < cases; ++number) {
    const Text label = number == default_at ? "default" : format("case {}", number);
    const Text body = random_.chance(85) ? statements(inside, 1) : "";
    text += cuttable(format("{}: {{\n{}{}}}\n", label, body, random_.chance(70) ? "break;\n" : ""));
  }
  return text + "}\n";
}

Text Generator::jump(const Scope &scope) {
  if (scope.jumps.empty()) return "";
  const Jump chosen = random_.chance(50) ? scope.jumps.back() : random_.pick(scope.jumps);
  if (chosen.needs_convergence && !scope.converged) return "";
  // Most work-items should stay to run the rest of the kernel.
  const bool returns = chosen.statement.find("return") != Text::npos;
  if (returns && random_.chance(60)) return "";
  const Scope from = scope.uniform(chosen.needs_convergence || random_.chance(25));
  const Text test = returns ? format("({} && {})", condition(from, 0), condition(from, 0)) : condition(from);
  const Text last_words = random_.chance(35) ? cuttable(assign(scope)) : "";
  return format("if {} {{\n{}{}\n}}\n", test, last_words, chosen.statement);
}

int64_t Generator::affordable_trips(const Scope &scope, int64_t wanted) const {
  return std::min(wanted, std::max<int64_t>(work_limit / (scope.runs * most_items_), 2));
}

Scope Generator::loop_scope(const Scope &scope, bool converged, const Counter &counter, int64_t trips) {
  Scope inside = scope.nested(converged, trips);
  inside.counters.push_back(counter);
  retarget(inside, "continue;");
  retarget(inside, "break;");
  return inside;
}

Text Generator::counted_loop(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const int64_t trips = affordable_trips(scope, random_.pick({2, 3, 4, 6, 9, 20}));
  const bool uniform_start = leans_uniform(scope, 80), uniform_end = leans_uniform(scope, 60);
  const Type type = random_.chance(90) ? index_type() : random_.pick({uchar_type, short_type});
  const Index start =
      cast(uniform_start && random_.chance(70) ? constant(0) : index_below(scope.uniform(uniform_start), 4), type);
  const Index end = cast(uniform_end && random_.chance(50) ? known_at_launch(trips)
                                                           : fit(index(scope.uniform(uniform_end)), trips + 1),
                         type);
  const Text name = fresh_name("i");
  Counter counter{{name, type, 0, std::max<Wide>(end.high, 1) - 1}, uniform_start};
  Text first = start.text, rest = format("{0} < {1}; {0} += {2}", name, end.text, random_.pick({1, 1, 1, 2, 3}));
  if (random_.chance(25)) {
    counter = {{name, type, 0, end.high}, uniform_end};
    first = end.text;
    rest = format("{0} > {1}; {0}{2}", name, start.text, random_.pick({"--", " >>= 1"}));
  }
  const bool converged = uniform_start && uniform_end && leans_uniform(scope, 70);
  const Text body = statements(loop_scope(scope, converged, counter, trips), 4);
  const Text afterwards = random_.chance(50) ? cuttable(combine_into(place(scope), {name, type})) : "";
  return format("{{\n{} {} = {};\n{}for (; {}) {{\n{}}}\n{}}}\n", type.name(), name, first,
                random_.chance(10) ? "#pragma unroll 2\n" : "", rest, body, afterwards);
}

/// A loop that ends on its data, or when its fuel runs out.
Text Generator::open_loop(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const int64_t trips = affordable_trips(scope, random_.between(2, 12));
  const Index fuel{fresh_name("i"), index_type(), 0, trips};
  const bool uniform = leans_uniform(scope, 35);
  const Scope inside = loop_scope(scope, uniform && leans_uniform(scope, 70), {fuel, true}, trips + 1);
  const Text body = statements(inside, 4);
  const Text test = format("++{} < {} && {}", fuel.text, trips, condition(inside.uniform(uniform)));
  const Text loop = random_.chance(50) ? format("while ({}) {{\n{}}}\n", test, body)
                                       : format("do {{\n{}}} while ({});\n", body, test);
  // A uniform index that is used after a divergent loop is no longer uniform.
  Scope after = scope;
  after.counters.push_back({fuel, false});
  const Text use = random_.chance(50) ? fuel.text : input_address(fuel.type, fuel) + "[0]";
  return format("{{\n{} {} = 0;\n{}{}}}\n", fuel.type.name(), fuel.text, loop,
                cuttable(combine_into(place(after), {use, fuel.type})));
}

Text Generator::labelled_block(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const Text label = fresh_name("skip");
  Scope inside = scope.nested(leans_uniform(scope, 40));
  inside.jumps.push_back({format("goto {};", label), inside.converged});
  const Text body = statements(inside);
  return format("{{\n{}{}{}}}\n{}:;\n", body, cuttable(jump(inside)), cuttable(assign(inside)), label);
}

/// Blocks that jump to one another, with more than one way in.
Text Generator::irreducible_loop(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const int64_t trips = affordable_trips(scope, random_.between(2, 6));
  const Index fuel{fresh_name("i"), int_type, 0, trips};
  const bool uniform = leans_uniform(scope, 30);
  Scope inside = scope.nested(uniform, trips + 1);
  inside.counters.push_back({fuel, uniform});
  std::vector<Text> labels(random_.between(2, 3));
  for (Text &label : labels) label = fresh_name("state");
  const auto test = [&] { return condition(inside.uniform(uniform || random_.chance(25)), 0); };
  Text text = format("{{\nint {} = 0;\nif {} goto {};\n", fuel.text, test(), labels.back());
  for (const Text &label : labels) {
    const Text target = label == labels.back() ? labels.front() : random_.pick(labels);
    text += format("{}: {{\n{}}}\n", label, statements(inside, 1));
    text += cuttable(format("if ({0} < {1} && {2}) {{ {0}++; goto {3}; }}\n", fuel.text, trips, test(), target));
  }
  return text + cuttable(combine_into(place(scope), {fuel.text, int_type})) + "}\n";
}

} // namespace runnel::random_kernels
