// What one work-item does with a run of its own data: loops whose trips may or may not be independent, sorting, columns
// and pixels.
#include "generator.h"

namespace runnel::random_kernels {

/// An array that only this work-item touches. `declaration` gets what must stand before its first use.
Generator::Records Generator::own_records(Type element, int64_t count, Text &declaration) {
  const int fields = random_.pick({1, 1, 2, 3, 4, 5});
  if (random_.chance(30)) {
    const Index start = cast(owner(), index_type()) * known_at_launch(count * fields);
    return {writable_names(element, start.high + count * fields), named("row", start).text, fields};
  }
  const Text name = fresh_name("records"), type_name = fresh_name("fields");
  Text members;
  for (int field = 0; field < fields; ++field) members += format("{} f{}; ", element.name(), field);
  program_scope_ += cuttable(format("typedef struct {{ {}}} {};\n", members, type_name));
  if (has_lone_items_ && random_.chance(60)) {
    kernel_declarations_ += cuttable(format("local {} {}[{}];\n", type_name, name, count));
    kernel_names_.push_back({name, format("local {} *", type_name)});
  } else {
    declaration += format("{} {}[{}];\n", type_name, name, count);
  }
  return {{name}, "", fields};
}

Text Generator::field_of(const Records &records, const Text &index, int64_t field) {
  const Text &name = random_.pick(records.names);
  return records.start.empty() ? format("{}[{}].f{}", name, index, field)
                               : format("{}[{} + ({}) * {} + {}]", name, records.start, index, records.fields, field);
}

Text Generator::accumulate(const Place &total, const Text &term) {
  const Type type = total.type;
  if (random_.chance(15)) return format("{0} = {1}max({0}, {2});\n", total.text, type.is_real() ? "f" : "", term);
  if (type.is_real() && random_.chance(30))
    return format("{0} = fma({1}, {2}, {0});\n", total.text, term, literal(type));
  if (type.is_real() && random_.chance(20))
    return random_.chance(50) ? format("{} *= {};\n", total.text, term)
                              : format("{0} = {1} - {0};\n", total.text, term);
  return combine_into(total, {term, type});
}

Text Generator::record_sweep(const Scope &scope) {
  const int64_t trips = affordable_trips(scope, random_.pick({8, 16, 19, 32, 32, 45, 64})), reach = 17;
  if (trips < 8) return "";
  const Type type = any_type(), element = type.element(), counting = index_type();
  Text lines;
  const Records records = own_records(element, trips + reach, lines);
  const Text step = fresh_name("j"), seed = fresh_name("t"), last = fresh_name("t");
  const Place totals[] = {{fresh_name("t"), type}, {fresh_name("t"), element}};
  const auto each = [&](const Text &end, const Text &body) {
    return format("for ({0} {1} = 0; {1} < {2}; {1}++) {{\n{3}}}\n", counting.name(), step, end, body);
  };
  Scope inside = scope.nested(false, trips + reach);
  inside.jumps.clear();
  inside.counters.push_back({{step, counting, 0, trips + reach - 1}, false});
  const auto any_field = [&]() -> Place {
    const int distance = random_.chance(85) ? 0 : random_.pick({1, 2, 7, 8, 15, 16});
    return {field_of(records, format("{} + {}", step, distance), random_.below(records.fields)), element};
  };

  Text fill, body, fold;
  for (int field = 0; field < records.fields; ++field) {
    fill += format("{} = {};\n", field_of(records, step, field), value(element, inside, 1));
    fold += combine_into(totals[1], {field_of(records, step, field), element});
  }
  for (int64_t updates = random_.between(1, 4); updates > 0; --updates) {
    const Place &total = totals[random_.below(2)];
    Text update;
    switch (random_.below(6)) {
    case 0: update = combine_into(any_field(), any_field()); break;
    case 1: update = combine_into(any_field(), {value(element, inside), element}); break;
    case 2: update = format("{} = {};\n", last, any_field().text); break;
    case 3: update = accumulate(total, format("({})({})", total.type.name(), value(total.type, inside))); break;
    case 4:
      update = format("for (uint e = 0; e < ({} & 3); e++) {}", seed, combine_into(any_field(), {"e", uint_type}));
      break;
    default: update = accumulate(total, format("({})({})", total.type.name(), convert(any_field(), total.type)));
    }
    const Text tests[] = {condition(inside), format("({} & 4)", seed),
                          format("({} > {})", any_field().text, literal(element))};
    body += cuttable(random_.chance(50) ? format("if {} {{\n{}}}\n", tests[random_.below(3)], update) : update, update);
  }
  if (random_.chance(40))
    body +=
        format("{0} = {0} {1};\n", seed, random_.pick<Text>({">> 1", "* 5u + 1u", format("* 3u + (uint){}", step)}));

  for (const Place &total : totals)
    lines += format("{} {} = {};\n", total.type.name(), total.text, value(total.type, scope, 0));
  lines += format("uint {} = {};\n{} {} = 0;\n", seed, value(uint_type, scope, 1), element.name(), last);
  const Text all = format("{}", trips + reach);
  const Text end = cast(random_.chance(60) ? known_at_launch(trips) : fit(index(scope), trips + 1), counting).text;
  lines += each(all, fill) + each(end, body) + each(all, fold);
  for (const Place &result : {totals[0], totals[1], Place{seed, uint_type}, Place{last, element}})
    lines += cuttable(combine_into(place(scope), result));
  return format("{{\n{}}}\n", lines);
}

/// The inner loop's bounds follow the outer one's counter.
Text Generator::sort_array(const Scope &scope) {
  const int64_t count = random_.between(3, 9);
  if (affordable_trips(scope, count * count) < count * count) return "";
  const Type type = random_.pick({uchar_type, short_type, int_type, ulong_type});
  const Text name = fresh_name("sorted");
  Text lines = format("{} {}[{}];\n", type.name(), name, count);
  for (int64_t at = 0; at < count; ++at) lines += format("{}[{}] = {};\n", name, at, value(type, scope, 1));
  if (random_.chance(40))
    lines += format("for (int gap = {0}; gap > 0; gap >>= 1)\nfor (int e = 0, f = gap; f < {1}; e++, f++)\nif ({2})\n",
                    random_.between(1, count), count, random_.pick({"!(e & gap)", "e != 2", "1"}));
  else
    lines += format("for (int e = 0; e < {0}; e++)\nfor (int f = {1}; f < {2}; f++)\n", random_.between(1, count),
                    random_.pick({"e + 1", "e", "0"}), count);
  lines += format("if ({0}[f] < {0}[e]) {{ {1} held = {0}[e]; {0}[e] = {0}[f]; {0}[f] = held; }}\n", name, type.name());
  return format("{{\n{}{}}}\n", lines,
                combine_into(place(scope), {format("{}[{}]", name, random_.below(count)), type}));
}

/// A long walk down a column that all rows of the launch share.
Text Generator::column_walk(const Scope &scope) {
  constexpr int64_t trips = 256, pitch = 520;
  if (test_.dimensions == 1 || uses_groups_ || scope.depth > 0 || affordable_trips(scope, trips) < trips) return "";
  const Index column = position(0, int_type);
  const Text name = test_.buffers[add_buffer_argument("in", uint_type, trips * pitch + column.high)].name;
  const Text sum = fresh_name("t");
  return format("{{\nuint {0} = {1};\nfor (int e = 0; e < {2}; e++) {0} = {0} * 3u + {3}[e * {4} + {5}];\n{6}}}\n", sum,
                cast(position(1, int_type), uint_type).text, known_at_launch(trips).text, name,
                known_at_launch(pitch).text, column.text, combine_into(place(scope), {sum, uint_type}));
}

/// Some of the bytes or shorts of a record, or of two that lie side by side.
Text Generator::read_pixel(const Scope &scope) {
  const Type element = random_.pick({uchar_type, uchar_type, char_type, ushort_type});
  const int length = random_.pick({2, 3, 3, 4}), span = length * random_.pick({1, 1, 2});
  const Text pixel = fresh_name("q");
  Text lines = format("global const {} *{} = {};\n", element.name(), pixel,
                      input_address(element, index(scope) * constant(length), span));
  const Place target = place(scope);
  for (int channel = 0; channel < span; ++channel)
    if (channel == span - 1 || random_.chance(85))
      lines += combine_into(target, {format("({}[{}] * {})", pixel, channel, 2 * channel + 1), int_type});
  return format("{{\n{}}}\n", lines);
}

} // namespace runnel::random_kernels
