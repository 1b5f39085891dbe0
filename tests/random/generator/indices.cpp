// Index expressions: mostly regular across work-items, with every way of being nearly so.
#include "generator.h"

#include <algorithm>
#include <bit>

namespace runnel::random_kernels {

Index Generator::index(const Scope &scope, int depth) {
  Index result = depth <= 0 || random_.chance(25) ? index_leaf(scope) : index_operation(scope, depth - 1);
  result.text = cuttable(result.text, integer_literal(result.low, result.type));
  return result;
}

Index Generator::index_leaf(const Scope &scope) {
  if (!scope.counters.empty() && random_.chance(40)) {
    const Counter counter = random_.pick(scope.counters);
    if (counter.uniform || !scope.uniform_only) return counter.index;
  }
  if (random_.chance(3)) return key_less_base(scope);
  if (random_.chance(15)) {
    const Variable data = variable(scope.uniform_only);
    const Index whole{convert({data.name, data.type}, uint_type), uint_type, 0, uint_type.highest()};
    return whole & random_.pick({1, 3, 7, 15, 63});
  }
  if (scope.uniform_only || random_.chance(15)) return uniform_index_leaf();
  if (row_length_ && random_.chance(75)) return row_or_column();
  switch (random_.below(uses_groups_ ? 6 : 4)) {
  case 0: return remembered("gid", cast(global_id(any_dimension()), index_type()));
  case 1: return remembered("item", item_number(index_type()));
  case 4: return remembered("lid", cast(local_id(any_dimension()), index_type()));
  case 5: return local_number(index_type());
  default: return position(any_dimension(), index_type());
  }
}

Index Generator::row_or_column() {
  const Index id = position(0, index_type());
  const Index length = known_at_launch(row_length_, id.type), plane = constant(row_length_ * 3, id.type);
  switch (random_.below(6)) {
  case 0: return id / plane;
  case 1: return id % plane / length;
  case 2:
  case 3: return id / length;
  default: return id % length;
  }
}

Index Generator::uniform_index_leaf() {
  switch (random_.below(uses_groups_ ? 8 : 5)) {
  case 0: return constant(random_.below(9), index_type());
  case 1: return cast(global_size(any_dimension()), index_type());
  case 5: return cast(local_size(any_dimension()), index_type());
  case 6:
  case 7: return cast(group_id(any_dimension()), index_type());
  default:
    if (scalars_.size() < 3 && (scalars_.empty() || random_.chance(40))) {
      const Type type = random_.pick({int_type, int_type, uint_type, uint_type, ulong_type, short_type, uchar_type});
      scalars_.push_back(scalar_argument(type, type.kind == Type::Signed ? -2 : 0, random_.pick({2, 9, 70})));
    }
    return random_.pick(scalars_);
  }
}

Index Generator::index_operation(const Scope &scope, int depth) {
  const Index operand = index(scope, depth);
  const auto small = [&] { return constant(random_.pick({1, 1, 2, 2, 3, 4, 5, 8, 16, 17})); };
  switch (random_.below(21)) {
  case 0: return operand + small();
  case 1: return operand - small();
  case 2:
  case 3: return operand + index(scope.uniform(random_.chance(60)), depth);
  case 4: return typical_value(operand) + small() - operand;
  case 5: return operand * small();
  case 6: return operand * fit(uniform_index_leaf(), 40) + index(scope, 0);
  case 7: return operand / small();
  case 8: return operand % (random_.chance(50) ? small() : fit(uniform_index_leaf(), 100) + constant(1));
  case 9: return operand & random_.pick({1, 3, 7, 15, 31, 255, 0xfffc, 0xfff8});
  case 10: return operand ^ random_.pick({1, 2, 3, 4, 8, 31});
  case 11: return minimum(maximum(operand - small(), constant(0)), typical_value(operand));
  case 12: return cast(operand, random_.pick({int_type, uint_type, long_type, ulong_type}));
  case 13: {
    const Index other = cast(index(scope, 0), operand.type.bits < 32 ? int_type : operand.type);
    return {format("({} ? {} : {})", comparison(scope), operand.text, other.text), other.type,
            std::min(operand.low, other.low), std::max(operand.high, other.high)};
  }
  case 14: return round_trip(operand);
  case 15: return test_.portable ? operand : hashed(operand);
  case 16: {
    // Reflected at an edge.
    const Index edge = typical_value(operand);
    return minimum(operand, edge + edge - operand);
  }
  case 17:
  case 18: {
    // Split into row and column, and joined with another pitch.
    const Index columns = constant(random_.pick({17, 18, 20, 33, 70})), flat = fit(operand, most_items_ + 1);
    return flat / columns * (columns + small() - constant(3)) + flat % columns;
  }
  default: return wrapping_index(operand);
  }
}

/// Passes the top of a type within the first few work-items.
Index Generator::wrapping_index(const Index &operand) {
  const Type type = random_.pick({uchar_type, uchar_type, char_type, short_type, ushort_type, uint_type, int_type});
  const Index near_top = constant(type.highest() - random_.below(24), uint_type);
  return cast(cast(operand, uint_type) + near_top, type);
}

/// A little above `base`: loaded, or computed from an id.
Index Generator::key(const Scope &scope, Type type, Wide base) {
  const int64_t count = random_.pick({4, 60, 300});
  const Index id = fit(index(scope, 0), count);
  if (random_.chance(30)) return cast(id, type) + known_at_launch(base, type);
  Buffer &keys = test_.buffers[add_buffer_argument("keys", type, id.high + 1)];
  keys.values = {base, base + count - 1};
  return {format("{}[{}]", keys.name, id.text), type, base, base + count - 1};
}

/// A small difference of large numbers, such as a time less an epoch, whose types may differ.
Index Generator::key_less_base(const Scope &scope) {
  const Type type = random_.pick({int_type, int_type, int_type, uint_type, uint_type, long_type});
  const Wide size =
      random_.pick<Wide>({1'700'000'000, (1 << 29) - 2, (1 << 30) - 2, (Wide{1} << 31) - 2, (Wide{1} << 32) - 2});
  const Wide base =
      std::clamp(type.kind == Type::Signed && random_.chance(25) ? -size : size, type.lowest(), type.highest() - 300);
  const Type base_type = random_.chance(80) ? long_type : type;
  const Index large = key(scope, type, base), same = known_at_launch(base, base_type);
  switch (random_.below(5)) {
  case 0:
    return {format("({} + {})", large.text, known_at_launch(-base, long_type).text), long_type, large.low - base,
            large.high - base};
  case 1: return known_at_launch(large.high, long_type) - large;
  default: return {format("({} - {})", large.text, same.text), base_type, large.low - base, large.high - base};
  }
}

/// A value that the index is likely to pass, so that a comparison with it goes both ways.
Index Generator::typical_value(const Index &index) {
  const Wide start = index.low < 0 && index.high > 1000 ? 0 : index.low;
  const Wide reach = std::min<Wide>(index.high - start, random_.pick<int64_t>({8, 64, most_items_, most_items_}));
  return constant(start + random_.between(0, reach), index.type);
}

Index Generator::fit(const Index &index, int64_t count) {
  if (index.within(0, count - 1)) return index;
  const Index positive = index.low < 0 ? cast(index, index.type.bits == 64 ? ulong_type : uint_type) : index;
  switch (random_.below(4)) {
  case 0: return index & static_cast<int>(std::bit_floor<uint64_t>(count) - 1);
  case 1: return minimum(index.low < 0 ? maximum(index, constant(0)) : index, constant(count - 1));
  default: return positive % constant(count);
  }
}

Index Generator::index_below(const Scope &scope, int64_t count) {
  if (count == 1 || random_.chance(15)) return constant(random_.below(count));
  return fit(index(scope.uniform(random_.chance(25)), 1), count);
}

} // namespace runnel::random_kernels
