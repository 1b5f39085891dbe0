// Loads and stores on buffers. A buffer is as small as its accesses allow, so that a stray lane faults.
#include "generator.h"

#include <algorithm>
#include <bit>

namespace runnel::random_kernels {
namespace {

constexpr int64_t largest_input = 70000;
constexpr size_t most_inputs = 6;

} // namespace

size_t Generator::input(Type element, int64_t count) {
  if (inputs_.size() >= most_inputs || random_.chance(40))
    for (const size_t number : inputs_)
      if (Buffer &buffer = test_.buffers[number]; buffer.element == element) {
        buffer.count = std::max<size_t>(buffer.count, count);
        return number;
      }
  return inputs_.emplace_back(add_buffer_argument("in", element, count));
}

Text Generator::input_address(Type element, Index at, int elements) {
  if (at.high - at.low >= largest_input) at = fit(at, random_.pick({7, 64, 100, 1000}));
  if (at.low < -largest_input || at.high >= 2 * largest_input) at = at - constant(at.low, at.type);
  if (at.low >= 0 && random_.chance(10)) {
    const Text name = test_.buffers[input(element, at.high + elements)].name;
    return format("({} + {} - {})", name, known_at_launch(at.high).text, at.text);
  }
  const int64_t bias = at.low < 0 ? -at.low : 0;
  const Text &name = test_.buffers[input(element, at.high + bias + elements)].name;
  return bias ? format("({} + {} + {})", name, bias, at.text) : format("({} + {})", name, at.text);
}

Text Generator::load(Type type, const Scope &scope) {
  const Type element = random_.chance(75) ? type.element() : any_type().element();
  if (random_.chance(12)) return keyed_load(type, scope);
  Index at = index(scope);
  if (!type.is_vector()) return convert({format("{}[0]", input_address(element, at)), element}, type);
  if (const Type whole = element.with_lanes(type.lanes); type.lanes != 3 && dares(30)) {
    at = fit(at, 1000);
    const Text name = test_.buffers[input(element, (at.high + 1) * type.lanes)].name;
    return convert({format("((global const {} *){})[{}]", whole.name(), name, at.text), whole}, type);
  }
  if (random_.chance(60)) at = at * constant(type.lanes);
  return convert(
      {format("vload{}(0, {})", type.lanes, input_address(element, at, type.lanes)), element.with_lanes(type.lanes)},
      type);
}

/// The index is a large key less a large base. Narrow elements have gathers of their own.
Text Generator::keyed_load(Type type, const Scope &scope) {
  const Type element = random_.pick({type.element(), short_type, ushort_type, uchar_type});
  if (!dares(30)) return convert({format("{}[0]", input_address(element, key_less_base(scope))), element}, type);
  const Wide base = random_.pick({1'700'000'000, -1'700'000'000, 1 << 29, 1 << 30});
  const Index at = key(scope, int_type, base);
  const Text name = test_.buffers[input(element, at.high - base + 1)].name;
  const Text outside = format("({} - {})", name, known_at_launch(base, random_.pick({int_type, long_type})).text);
  return convert({format("{}[{}]", outside, at.text), element}, type);
}

Text Generator::guarded_load(Type type, const Scope &scope) {
  const Index at = index(scope);
  const int64_t count = std::clamp<Wide>(typical_value(at).low + 1, 1, largest_input);
  const Text name = test_.buffers[input(type.element(), count)].name;
  const Text lower_test = at.low < 0 ? format("{} >= 0 && ", at.text) : "";
  return format("({0})({1}{2} < {3} ? {4} : {5})", type.name(), lower_test, at.text, known_at_launch(count).text,
                convert({format("{}[{}]", name, at.text), type.element()}, type), literal(type));
}

Text Generator::table_lookup(Type type, const Scope &scope) {
  const Text name = fresh_name("table");
  const int count = random_.pick({2, 4, 5, 8, 16, 19});
  Text entries;
  for (int entry = 0; entry < count; ++entry) entries += literal(type.element()) + ", ";
  program_scope_ += cuttable(format("constant {} {}[] = {{{}}};\n", type.element().name(), name, entries));
  return convert({format("{}[{}]", name, index_below(scope, count).text), type.element()}, type);
}

/// A number that differs between any two work-items of a launch.
Index Generator::owner() {
  const Type type = index_type();
  const Index item = item_number(type);
  const Index count = constant(item.high + 1, type);
  switch (random_.below(12)) {
  case 0: return named("own", constant(item.high, type) - item);
  case 1: return named("own", (item + constant(random_.between(1, 40))) % count);
  case 2: return named("own", item ^ random_.pick({1, 3, 4, 24}));
  case 3: return named("own", item * constant(random_.between(2, 3)));
  case 4:
    return named("own",
                 item / constant(256) * constant(256) + cast(item + constant(random_.between(230, 255)), uchar_type));
  case 5: return named("own", (item * constant(37)) & static_cast<int>(std::bit_ceil<uint64_t>(count.low) - 1));
  case 6:
  case 7:
  case 8: {
    // Rows with padding between them, or the transpose of that.
    const bool transposed = random_.chance(35);
    const auto dimension = [&](unsigned step) { return transposed ? step : test_.dimensions - 1 - step; };
    Index number = position(dimension(0), type);
    for (unsigned step = 1; step < test_.dimensions; ++step)
      number = number * known_at_launch(global_size(dimension(step)).high + random_.below(2)) +
               position(dimension(step), type);
    return named("own", number);
  }
  default: return named("own", item);
  }
}

/// One argument, or two that some launches bind to the same buffer.
std::vector<Text> Generator::writable_names(Type element, size_t count) {
  if (random_.chance(60)) return {test_.buffers[add_buffer_argument("out", element, count)].name};
  std::vector<Text> names{fresh_name("out"), fresh_name("out")};
  const int64_t first = add_buffer(names[0], element, count), second = add_buffer(names[1], element, count);
  std::vector<int64_t> aliases;
  aliases.reserve(test_.launches.size());
  for (size_t launch = 0; launch < test_.launches.size(); ++launch)
    aliases.push_back(random_.chance(65) ? first : second);
  const Text type_text = format("global {} *", element.name());
  add_argument({Argument::Memory, names[0], element, std::vector(test_.launches.size(), first)}, type_text);
  add_argument({Argument::Memory, names[1], element, aliases}, type_text);
  return names;
}

OwnedBuffer Generator::owned_buffer(Type element) {
  for (const OwnedBuffer &buffer : owned_)
    if (buffer.type == element && (owned_.size() > 2 || random_.chance(75))) return buffer;
  const Index at = owner();
  const int slots = random_.pick({1, 1, 1, 2, 3, 4, 7});
  return owned_.emplace_back(
      OwnedBuffer{writable_names(element, (at.high + 1) * slots), element, at, slots, random_.chance(50)});
}

Place Generator::owned_element(Type element, const Scope &scope) {
  const OwnedBuffer buffer = owned_buffer(element);
  Index at = buffer.owner;
  if (buffer.slots > 1) {
    const Index slot = cast(index_below(scope, buffer.slots), at.type);
    at = buffer.slots_adjacent ? at * constant(buffer.slots) + slot : slot * constant(at.high + 1) + at;
  }
  return {format("{}[{}]", random_.pick(buffer.names), at.text), element};
}

Text Generator::store(const Scope &scope) {
  const Type type = any_type().element();
  Place target = owned_element(type, scope);
  if (random_.chance(20))
    target.text = format("*({} ? &{} : &{})", condition(scope, 0), target.text, owned_element(type, scope).text);
  const Text stored = value(type, scope.uniform(random_.chance(10)));
  return random_.chance(50) ? format("{} = {};\n", target.text, stored) : combine_into(target, {stored, type});
}

/// `if (c) { old = p[i]; p[i] = x; }`, where the old value goes to a variable or to the new one's place.
Text Generator::displace(const Scope &scope) {
  const Type type = any_type().element();
  const Text target = owned_element(type, scope).text, held = variable_of(type, false).name, old = fresh_name("t");
  const Text source = random_.chance(60) ? variable_of(type, false).name : owned_element(type, scope).text;
  return format("if {0} {{\n{1} {2} = {3};\n{3} = {4};\n{5} = {2};\n}}\n", condition(scope), type.name(), old, target,
                source, random_.chance(50) ? held : source);
}

Text Generator::store_vector(const Scope &scope) {
  Type type = any_type();
  if (!type.is_vector()) type.lanes = random_.pick({2, 3, 4});
  const Index at = owner();
  const Text name = test_.buffers[add_buffer_argument("out", type.element(), (at.high + 1) * type.lanes)].name;
  if (type.lanes == 3 || random_.chance(50))
    return format("vstore{}({}, {}, {});\n", type.lanes, value(type, scope), at.text, name);
  const Place whole{format("((global {} *){})[{}]", type.name(), name, at.text), type};
  const Place target = random_.chance(30) ? component(whole, scope) : whole;
  return combine_into(target, {value(target.type, scope), target.type});
}

/// `if (i < n) out[i] = ...`, where the first few work-items may wrap below zero.
Text Generator::store_bounded(const Scope &scope) {
  const Type type = any_type().element();
  const Index at = owner() - constant(random_.pick({0, 0, 1, 3, 9}));
  const int64_t count = random_.between(1, most_items_);
  const Text name = test_.buffers[add_buffer_argument("out", type, count)].name;
  const Text lower_test = at.low < 0 ? format("{} >= 0 && ", at.text) : "";
  return format("if ({0}{1} < {2}) {3}[{1}] = {4};\n", lower_test, at.text, known_at_launch(count).text, name,
                value(type, scope));
}

Text Generator::store_uniformly(const Scope &scope) {
  const Type type = any_type().element();
  if (random_.chance(40)) {
    const Text name = test_.buffers[add_buffer_argument("flags", type, 4)].name;
    return format("if {} {}[{}] = {};\n", condition(scope), name, index_below(scope.uniform(), 4).text, literal(type));
  }
  const bool each_group = uses_groups_ && random_.chance(65);
  const Index at = each_group ? group_number(index_type()) : constant(0);
  const Index writer = each_group ? local_number(index_type()) : item_number(index_type());
  const Text name = test_.buffers[add_buffer_argument("out", type, at.high + 1)].name;
  return format("if ({} == {}) {}", writer.text, random_.chance(50) ? "0" : typical_value(writer).text,
                combine_into({format("{}[{}]", name, at.text), type}, {value(type, scope), type}));
}

Text Generator::use_input_pointer(const Scope &scope) {
  if (function_.input_pointers.empty()) {
    const Variable made = function_.input_pointers.emplace_back(Variable{fresh_name("q"), any_type().element(), false});
    function_.declarations += cuttable(format("global const {} *{} = 0;\n", made.type.name(), made.name));
  }
  const Variable chosen = random_.pick(function_.input_pointers);
  const Text target = input_address(chosen.type, index(scope.uniform(random_.chance(40))), 2);
  const Text set = cuttable(format("if {} {} = {};\n", condition(scope), chosen.name, target));
  const Text between = may_nest(scope) && random_.chance(40) ? statement(scope) : "";
  const Place pointed{format("{}[{}]", chosen.name, index_below(scope, 2).text), chosen.type};
  return format("{}{}if ({}) {}", set, between, chosen.name, combine_into(place(scope), pointed));
}

Text Generator::grid_stride_loop(const Scope &scope) {
  if (!may_nest(scope)) return "";
  const Type type = any_type().element(), counting = index_type();
  const Index item = item_number(counting), step = item_count(counting);
  const int64_t trips = affordable_trips(scope, random_.pick({2, 5, 20}));
  const int64_t count = random_.between(1, std::min<Wide>(step.low * trips, largest_input));
  const Index bound = cast(known_at_launch(count), counting), at{fresh_name("i"), counting, 0, count - 1};
  const Text header = random_.chance(70)
                          ? format("{1}; {0} < {2}; {0} += {3}", at.text, item.text, bound.text, step.text)
                          : format("{1}; {0} < {2}; {0}++", at.text, (item * constant(trips)).text,
                                   minimum((item + constant(1)) * constant(trips), bound).text);
  const Scope inside = loop_scope(scope, false, {at, false}, trips);
  const std::vector<Text> names = writable_names(type, count);
  const Place held{variable_of(type, false).name, type};
  const Text before = random_.chance(40) ? statements(inside, 1) : "";
  const Text read = combine_into(held, {format("{}[{}]", names.front(), at.text), type});
  const Text write = combine_into({format("{}[{}]", names.back(), at.text), type}, {value(type, inside), type});
  return format("for ({} {} = {}) {{\n{}{}}}\n", counting.name(), at.text, header, before,
                random_.chance(50) ? cuttable(read) + write : write + cuttable(read));
}

/// Each work-item updates a row of its own in place from nearby elements, as a tridiagonal solver does.
Text Generator::row_sweep(const Scope &scope) {
  Type type = random_.chance(70) ? any_type().element() : any_type();
  if (type.lanes == 3) type.lanes = 4; // What a store leaves in the padding is undefined.
  const Type counting = index_type();
  const int64_t trips = affordable_trips(scope, random_.pick({3, 9, 14})), reach = 5;
  const Index start = cast(owner(), counting) * cast(known_at_launch(trips + reach), counting);
  const Index end = cast(fit(index(scope.uniform(random_.chance(50))), trips + 1), counting);
  const std::vector<Text> names = writable_names(type.element(), (start.high + trips + reach) * type.lanes);
  const Text step = fresh_name("k"), first = named("row", start).text;
  const auto element = [&]() -> Place {
    return {
        format("((global {} *){})[{} + {} + {}]", type.name(), random_.pick(names), first, step, random_.below(reach)),
        type};
  };
  Text body;
  for (int64_t updates = random_.between(1, 3); updates > 0; --updates) {
    const Place target = element();
    body += cuttable(combine_into(target, element()));
  }
  const Text range =
      random_.chance(75) ? format("0; {0} < {1}; {0}++", step, end.text) : format("{1}; {0}-- > 0;", step, end.text);
  return format("for ({} {} = {}) {{\n{}}}\n", counting.name(), step, range, body);
}

/// A pointer steps through an input, forwards or backwards, for a number of trips that may differ between work-items.
Text Generator::pointer_walk(const Scope &scope) {
  const Type type = any_type().element();
  const int64_t most = affordable_trips(scope, random_.pick({3, 9, 20})), stride = random_.pick({1, 1, 2, 3, 64, 1100});
  const Text start = input_address(type, index(scope), most * stride + 1), step = known_at_launch(stride).text;
  const Text length = format("{} * {}", fit(index(scope.uniform(random_.chance(50))), most + 1).text, step);
  const Text at = fresh_name("q"), edge = fresh_name("q");
  const Text header = random_.chance(65) ? format("{0} = {1}; {0} != {1} + {2}; {0} += {3}", at, edge, length, step)
                                         : format("{0} = {1} + {2}; {0} > {1}; {0} -= {3}", at, edge, length, step);
  const Variable sum = new_variable(type, false);
  return format("{{\nglobal const {0} *{1} = {2};\nfor (global const {0} *{3}) {4}}}\n", type.name(), edge, start,
                header, combine_into({sum.name, type}, {"*" + at, type}));
}

/// The long, simple loop of a matrix product or a filter.
Text Generator::inner_product(const Scope &scope) {
  const Type type = any_type().element(), counting = index_type();
  const int64_t trips = affordable_trips(scope, random_.between(5, 100));
  const Index step{fresh_name("k"), counting, 0, trips - 1}, bound = cast(known_at_launch(trips), counting);
  const Type product_type = type.is_real() ? type : uint_type;
  const auto factor = [&] {
    const Index line = random_.chance(80) ? position(random_.below(test_.dimensions), counting) : uniform_index_leaf();
    const Index at = random_.chance(50) ? line * bound + step : step * known_at_launch(random_.between(1, 300)) + line;
    return convert({format("{}[0]", input_address(type, at)), type}, product_type);
  };
  const Place sum = random_.chance(75) ? Place{variable_of(type, false).name, type} : owned_element(type, scope);
  return format("for ({0} {1} = 0; {1} < {2}; {1}++) {3}", counting.name(), step.text, bound.text,
                combine_into(sum, {format("({} * {})", factor(), factor()), product_type}));
}

/// All rows of work-items walk down the same long columns of one or two matrices, whose own rows lie far apart.
Text Generator::matrix_product() {
  const Type type = any_type().element(), counting = index_type(), product_type = type.is_real() ? type : uint_type;
  const int64_t trips = random_.between(256, 270);
  const Index step{fresh_name("k"), counting, 0, trips - 1}, bound = cast(known_at_launch(trips), counting);
  const auto element = [&](const Index &at) {
    return convert({format("{}[{}]", test_.buffers[input(type, at.high + 1)].name, at.text), type}, product_type);
  };
  Text body;
  for (int64_t sums = random_.between(1, 2); sums > 0; --sums) {
    const Index row = random_.chance(80) ? step : constant(trips - 1, counting) - step;
    const Index pitch = known_at_launch(2048 / type.element_bytes() + random_.pick({0, 1, 16}));
    const Text left = element(position(1, counting) * bound + step),
               right = element(row * pitch + position(0, counting));
    body +=
        cuttable(combine_into({variable_of(type, false).name, type}, {format("({} * {})", left, right), product_type}));
  }
  return format("for ({0} {1} = 0; {1} < {2}; {1}++) {{\n{3}}}\n", counting.name(), step.text, bound.text, body);
}

} // namespace runnel::random_kernels
