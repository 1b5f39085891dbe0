// Barriers, and the ways in which a group shares data. Each statement has a tile of its own and holds the barriers
// that make it free of races, so it stays right wherever it stands and whatever else is cut.
#include "generator.h"

#include <bit>

namespace runnel::random_kernels {
namespace {

Text barrier_for(const Tile &tile) {
  return format("barrier(CLK_{}_MEM_FENCE);\n", tile.name.starts_with("shared") ? "GLOBAL" : "LOCAL");
}

} // namespace

Text Generator::barrier(const Scope &scope) {
  return scope.converged ? format("barrier(CLK_{}_MEM_FENCE);\n", random_.pick({"LOCAL", "GLOBAL"})) : "";
}

Tile Generator::new_tile(Type type, int cells, bool may_be_global) {
  if (type.bits * type.lanes > 96) type = type.element();
  const int64_t count = cells ? cells : local_count(int_type).high;
  if (may_be_global && !type.is_vector() && random_.chance(20)) {
    const Index group = group_number(index_type());
    const Text buffer = test_.buffers[add_buffer_argument("scratch", type, count * (group.high + 1))].name;
    const Text start = format("{} + {}", buffer, (group * constant(count)).text);
    return {add_kernel_value("shared", format("global {} *", type.name()), start), type, cells};
  }
  const Text name = fresh_name("tile"), pointer_type = format("local {} *", type.name());
  if (random_.chance(30)) {
    const int64_t bytes = count * type.element_bytes() * std::bit_ceil<unsigned>(type.lanes);
    add_argument({Argument::Local, name, type, std::vector(test_.launches.size(), bytes)}, pointer_type);
  } else {
    kernel_declarations_ += cuttable(format("local {} {}[{}];\n", type.name(), name, count));
    kernel_names_.push_back({name, pointer_type});
  }
  return {name, type, cells};
}

Text Generator::tile_element(const Tile &tile, const Scope &scope) {
  if (tile.cells) return format("{}[{}]", tile.name, index_below(scope, tile.cells).text);
  const Type type = index_type();
  const Index count = local_count(type), last = count - constant(1);
  if (scope.uniform_only || random_.chance(25))
    return format("{}[{}]", tile.name, (cast(index(scope, 1), uint_type) % count).text);
  const Index own = local_number(type), distance = constant(random_.pick({1, 1, 2, 4, 7, 16}));
  switch (random_.below(5)) {
  case 0: return format("{}[{} - {}]", tile.name, last.text, own.text);
  case 1: return format("{}[{}]", tile.name, ((own + distance) % count).text);
  case 2: return format("{}[{}]", tile.name, minimum(own + distance, last).text);
  case 3: return format("{}[{}]", tile.name, minimum(own ^ static_cast<int>(distance.low), last).text);
  default: return format("{0}[{1} >= {2} ? {1} - {2} : {1}]", tile.name, own.text, distance.text);
  }
}

/// Writes, a barrier, then reads. In a loop, one more barrier parts the reads from the next round's writes.
Text Generator::share(const Tile &tile, const Text &writes, const Scope &scope) {
  const bool repeats = scope.runs > 1, barrier_first = repeats && random_.chance(40);
  Scope inside = scope.nested(true);
  inside.readable_tiles.push_back(tile);
  if (repeats && !barrier_first) inside.jumps.clear();
  const bool uniform = random_.chance(20);
  const Variable receiver = variable(uniform);
  Text reads =
      cuttable(combine_into({receiver.name, receiver.type}, {tile_element(tile, inside.uniform(uniform)), tile.type}));
  if (may_nest(scope) && random_.chance(60)) reads += statements(inside, 2);
  const Text wait = barrier_for(tile);
  return (barrier_first ? wait : "") + writes + wait + reads + (repeats && !barrier_first ? wait : "");
}

Text Generator::exchange(const Scope &scope) {
  if (!scope.converged) return "";
  const Tile tile = new_tile(any_type(), 0, true);
  const Type type = index_type();
  const Index own = local_number(type), count = local_count(type);
  const Text at = random_.chance(75) ? own.text : format("{} - 1 - {}", count.text, own.text);
  const Place element{format("{}[{}]", tile.name, at), tile.type};
  Text writes = format("{} = {};\n", element.text, value(tile.type, scope, 1));
  if (random_.chance(30))
    writes +=
        cuttable(format("if {} {}", condition(scope), combine_into(element, {value(tile.type, scope, 1), tile.type})));
  return share(tile, writes, scope);
}

/// Each work-item keeps a table in its own part of local memory, with no barrier.
Text Generator::use_local_slice(const Scope &scope) {
  if (!uses_groups_) return "";
  const Type counting = index_type();
  const int64_t length = affordable_trips(scope, random_.pick({3, 8, has_lone_items_ ? 300 : 5}));
  const Index own = local_number(counting), cell{fresh_name("i"), counting, 0, length - 1};
  if (own.high >= 64) return "";
  const Tile tile = new_tile(any_type().element(), static_cast<int>((own.high + 1) * length), false);
  const bool is_interleaved = random_.chance(50);
  const auto element = [&](const Index &at) -> Place {
    const Index whole = is_interleaved ? cast(at, counting) * constant(own.high + 1) + own
                                       : own * constant(length) + cast(at, counting);
    return {format("{}[{}]", tile.name, whole.text), tile.type};
  };
  Scope inside = scope;
  inside.counters.push_back({cell, true});
  const Text fill = format("for ({0} {1} = 0; {1} < {2}; {1}++) {3} = {4};\n", counting.name(), cell.text, length,
                           element(cell).text, value(tile.type, inside, 1));
  const Place changed = element(index_below(scope, length));
  const Text update = cuttable(combine_into(changed, element(index_below(scope, length))));
  const Place receiver = place(scope);
  return fill + update + combine_into(receiver, element(index_below(scope, length)));
}

Text Generator::read_column(const Scope &scope) {
  if (!scope.converged) return "";
  const Tile tile = new_tile(any_type().element(), 0, false);
  const Index own = local_number(int_type), column = cast(group_id(test_.launches[0].local[0] != 1), int_type);
  Text writes = format("{}[{}] = 0;\n", tile.name, own.text);
  for (int64_t part = random_.between(2, 6); part > 0; --part)
    writes += combine_into(
        {format("{}[{}]", tile.name, own.text), tile.type},
        {format("{}[0]", input_address(tile.type, (own + constant(part)) * constant(80) + column)), tile.type});
  return share(tile, writes, scope);
}

Text Generator::broadcast(const Scope &scope) {
  if (!scope.converged) return "";
  const Tile tile = new_tile(any_type(), random_.pick({1, 1, 3, 20, 70}), true);
  const Type type = index_type();
  const Index own = local_number(type), count = local_count(type), cell{fresh_name("i"), type, 0, tile.cells - 1};
  Scope inside = scope;
  inside.counters.push_back({cell, false});
  const Text write = format("{}[{}] = {};\n", tile.name, cell.text, value(tile.type, inside, 1));
  if (tile.cells > 1 && random_.chance(60))
    return share(tile,
                 format("for ({0} {1} = {2}; {1} < {3}; {1} += {4}) {5}", type.name(), cell.text, own.text, tile.cells,
                        count.text, write),
                 scope);
  const Text writer = random_.chance(60) ? "0" : (cast(index(scope.uniform(), 1), uint_type) % count).text;
  return share(tile,
               format("if ({0} == {1})\nfor ({2} {3} = 0; {3} < {4}; {3}++) {5}", own.text, writer, type.name(),
                      cell.text, tile.cells, write),
               scope);
}

/// A tree reduction or a prefix scan.
Text Generator::reduce(const Scope &scope) {
  if (!scope.converged || scope.runs > 20) return "";
  const Tile tile = new_tile(any_type(), 0, false);
  const Type type = index_type();
  const Index own = local_number(type), count = local_count(type);
  const Text step = fresh_name("i"), wait = barrier_for(tile);
  const Place element{format("{}[{}]", tile.name, own.text), tile.type};
  Text writes = format("{} = {};\n{}", element.text, value(tile.type, scope, 1), wait);
  if (random_.chance(65)) {
    const uint64_t padded = std::bit_ceil<uint64_t>(count.high);
    const bool exact = count.low == padded;
    writes += format("for ({0} {1} = {2}; {1} > 0; {1} >>= 1) {{\nif ({3} < {1}{4}) {5}{6}}}\n", type.name(), step,
                     exact ? count.text + " / 2" : format("{}", padded / 2), own.text,
                     exact ? "" : format(" && {} + {} < {}", own.text, step, count.text),
                     combine_into(element, {format("{}[{} + {}]", tile.name, own.text, step), tile.type}), wait);
  } else {
    const Text held = fresh_name("t");
    writes += format("for ({0} {1} = 1; {1} < {2}; {1} *= 2) {{\n{3} {4};\nif ({5} >= {1}) {4} = {6}[{5} - {1}];\n{7}"
                     "if ({5} >= {1}) {8}{7}}}\n",
                     type.name(), step, count.text, tile.type.name(), held, own.text, tile.name, wait,
                     combine_into(element, {held, tile.type}));
  }
  return share(tile, writes, scope);
}

/// A histogram in local memory.
Text Generator::tally(const Scope &scope) {
  if (!scope.converged || !may_nest(scope)) return "";
  const Tile tile = new_tile(random_.pick({uint_type, int_type}), random_.pick({1, 2, 5, 32}), false);
  Scope counting = scope.nested(true);
  counting.jumps.clear();
  counting.tallies.push_back(tile);
  const Text clear = format("for (uint e = {}; e < {}; e += {}) {}[e] = 0;\n", local_number(uint_type).text, tile.cells,
                            local_count(uint_type).text, tile.name);
  const Text counts = statements(counting, 2);
  return share(tile, clear + barrier_for(tile) + counts + cuttable(local_atomic(counting)), scope);
}

Text Generator::local_atomic(const Scope &scope) {
  if (scope.tallies.empty()) return "";
  const Tile tile = random_.pick(scope.tallies);
  const Text cell = tile_element(tile, scope), operand = value(tile.type, scope.uniform(random_.chance(30)), 1);
  // All operations on one tile must commute.
  if (tile.cells == 2) return atomic_update("max", {cell, tile.type}, operand, "local") + ";\n";
  if (random_.chance(40)) return format("atomic_{}(&{});\n", random_.pick({"inc", "dec"}), cell);
  return atomic_update(random_.pick({"add", "sub"}), {cell, tile.type}, operand, "local") + ";\n";
}

Text Generator::collective(const Scope &scope) {
  if (!scope.converged || !test_.modern || uses_locks_) return "";
  uses_collectives_ = true;
  const Type type = random_.pick({uint_type, ulong_type});
  const Text result = fresh_name("t");
  const char *operation = random_.pick({"reduce_add", "reduce_max", "scan_inclusive_add", "scan_exclusive_min"});
  return format("{{\n{} {} = work_group_{}({});\n{}}}\n", type.name(), result, operation, value(type, scope, 1),
                combine_into(place(scope), {result, type}));
}

} // namespace runnel::random_kernels
