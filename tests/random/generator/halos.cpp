// A group copies a piece of a picture into local memory, in the ways that stencils do.
#include "generator.h"

namespace runnel::random_kernels {

/// Brings a coordinate that is at most `extent` outside the picture into it.
Text Generator::inside_picture(const Text &at, int64_t extent) {
  switch (random_.below(5)) {
  case 0: return format("min(max({}, 0), {})", at, known_at_launch(extent - 1, int_type).text);
  case 1: return format("({0} < 0 ? 0 : {0} >= {1} ? {1} - 1 : {0})", at, extent);
  case 2: return format("({0} < 0 ? -{0} - 1 : {0} >= {1} ? 2 * {1} - {0} - 1 : {0})", at, extent);
  case 3: return format("(({} + {}) % {})", at, extent, known_at_launch(extent, int_type).text);
  default: return format("(int)min((uint){}, {}u)", at, extent - 1);
  }
}

Text Generator::copy_pixel(const Picture &picture, const Place &cell, const Text &x, const Text &y) {
  const Type type = cell.type;
  const auto pixel = [&](const Text &column, const Text &row) {
    const Text number = format("{} * {} + {}", row, known_at_launch(picture.width, int_type).text, column);
    const Text loaded = type.is_vector() ? format("vload{}({}, {})", type.lanes, number, picture.name)
                                         : format("{}[{}]", picture.name, number);
    return convert({loaded, picture.element.with_lanes(type.lanes)}, type);
  };
  if (random_.chance(65))
    return format("{} = {};\n", cell.text, pixel(inside_picture(x, picture.width), inside_picture(y, picture.height)));
  const Text test = format("{0} >= 0 && {0} < {1} && {2} >= 0 && {2} < {3}", x, picture.width, y, picture.height);
  return random_.chance(50)
             ? format("if ({0}) {1} = {2};\nelse {1} = {3};\n", test, cell.text, pixel(x, y), literal(type))
             : format("{} = {};\nif ({}) {} = {};\n", cell.text, literal(type), test, cell.text, pixel(x, y));
}

Text Generator::fill_with_halo(const Scope &scope) {
  if (!scope.converged || scope.runs > 4) return "";
  const int64_t radius = random_.pick({1, 1, 2, 3});
  const int64_t columns = std::min<int64_t>(local_size(0).high, random_.pick({16, 32, 64})) + 2 * radius;
  const int64_t rows = std::min<int64_t>(local_size(1).high, 8) + random_.pick<int64_t>({0, 2 * radius});
  const Type wanted = random_.chance(30) ? uchar_type.with_lanes(random_.pick({1, 2, 3, 3, 4})) : any_type();
  const Tile tile = new_tile(wanted, static_cast<int>(rows * columns), false);
  Picture picture{.element = random_.chance(80) ? tile.type.element() : uchar_type,
                  .width = columns + random_.pick({0, 5, 40, 600}),
                  .height = rows + random_.pick({0, 1, 6})};
  picture.name = test_.buffers[input(picture.element, picture.width * picture.height * tile.type.lanes)].name;

  const Text left = fresh_name("t"), top = fresh_name("t"), column = fresh_name("i"), row = fresh_name("i");
  const auto corner = [&](unsigned d, int64_t room) {
    const Index steps = cast(group_id(d), int_type) * constant(random_.pick({1, 2, 16}));
    return format("({} + {}) % {} - 1", steps.text, random_.pick({0, 1, 1, 2}), room + 3);
  };
  const Text cell = random_.pick(
      {format("{} * {} + {}", row, columns, column), format("{} * {} + {}", row, columns, column),
       format("({} - {}) * {} + {}", rows - 1, row, columns, column), format("{} * {} + {}", column, rows, row)});
  const Text copy = copy_pixel(picture, {format("{}[{}]", tile.name, cell), tile.type},
                               format("({} + {})", left, column), format("({} + {})", top, row));
  const Text own = local_number(int_type).text, count = local_count(int_type).text, flat = fresh_name("i");
  const auto each_cell = [&](int64_t end) {
    return format("for (int {0} = {1}; {0} < {2}; {0} += {3})", flat, own, end, count);
  };
  Text writes = format("int {} = {}, {} = {};\n", left, corner(0, picture.width - columns), top,
                       corner(1, picture.height - rows));
  if (random_.chance(35)) {
    const auto each = [&](const Text &counter, unsigned d, int64_t end) {
      return format("for (int {0} = get_local_id({1}); {0} < {2}; {0} += get_local_size({1}))\n", counter, d, end);
    };
    writes += format("if (get_local_id(2) == 0)\n{}{}{{\n{}}}\n", each(row, 1, rows), each(column, 0, columns), copy);
  } else {
    // Several work-items may then store the last cell, with one value.
    const bool repeats = random_.chance(25) && copy.find(";\nif") == Text::npos;
    const Text number = repeats ? format("min({}, {})", flat, tile.cells - 1) : flat;
    writes += format("{} {{\nint {} = {} / {}, {} = {} % {};\n{}}}\n", each_cell(tile.cells + (repeats ? 21 : 0)), row,
                     number, columns, column, number, columns, copy);
  }
  const Variable receiver = variable(false);
  writes +=
      "barrier(CLK_LOCAL_MEM_FENCE);\n" +
      cuttable(format("{} {}", each_cell(tile.cells),
                      combine_into({receiver.name, receiver.type}, {format("{}[{}]", tile.name, flat), tile.type})));
  return share(tile, format("{{\n{}}}\n", writes), scope);
}

} // namespace runnel::random_kernels
