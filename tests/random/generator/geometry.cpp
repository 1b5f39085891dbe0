// The shapes of the launches, and the work-item functions with their bounds over all of them.
#include "generator.h"

#include <algorithm>

namespace runnel::random_kernels {
namespace {

size_t last_group_size(const Launch &launch, unsigned d) { return (launch.global[d] - 1) % launch.local[d] + 1; }

using Span = std::pair<size_t, size_t>;

} // namespace

Launch::Sizes Generator::random_group() {
  if (test_.dimensions == 1)
    return {random_.chance(60) ? random_.pick<size_t>({1, 2, 4, 8, 16, 16, 32, 32, 64, 64, 128, 256, 1024})
                               : random_.between(1, random_.pick({9, 40, 140, 300})),
            1, 1};
  Launch::Sizes group{1, 1, 1};
  const bool round = random_.chance(55);
  for (unsigned d = 0; d < test_.dimensions; ++d) {
    const size_t widest = d == 0 ? 32 : test_.dimensions == 2 ? 16 : 4;
    group[d] = round ? std::min<size_t>(widest, 1 << random_.below(6)) : random_.between(1, widest * 2 / 3 + 1);
  }
  return group;
}

/// A few run as scalar code, and many are merged.
Launch Generator::launch_of_lone_items() {
  Launch launch{.local = {1, 1, 1}};
  launch.global = launch.local;
  const bool is_many = random_.chance(35);
  for (unsigned d = 0; d < test_.dimensions; ++d)
    launch.global[d] = is_many && d == 0 ? random_.between(260, 400) : random_.between(1, d == 0 ? 5 : 2);
  return launch;
}

Launch Generator::launch_of_columns() {
  const unsigned across = random_.below(2);
  Launch launch{.local = {1, 1, 1}};
  launch.local[1 - across] = random_.pick({2, 5, 8, 16, 19});
  launch.global = launch.local;
  launch.global[across] = random_.pick({9, 16, 35, 67});
  if (random_.chance(25)) launch.global[1 - across] *= 2;
  if (random_.chance(25)) launch.offset = {random_.pick<size_t>({0, 3}), random_.pick<size_t>({0, 9}), 0};
  return launch;
}

Launch Generator::flat_launch() {
  const size_t items = row_length_ * random_.between(32, 45) + (random_.chance(40) ? random_.below(row_length_) : 0);
  return {.global = {items, 1, 1}, .local = {1, 1, 1}, .driver_picks_group = true};
}

Launch Generator::tall_launch() {
  return {.global = {random_.pick<size_t>({16, 21, 32, 40}), random_.pick<size_t>({64, 67, 128, 130}), 1},
          .local = {1, 1, 1},
          .offset = {random_.pick<size_t>({0, 0, 0, 5}), random_.pick<size_t>({0, 0, 0, 3}), 0},
          .driver_picks_group = true};
}

Launch Generator::random_launch() {
  if (is_tall_) return tall_launch();
  if (row_length_) return flat_launch();
  if (has_lone_items_) return launch_of_lone_items();
  if (has_column_groups_) return launch_of_columns();
  Launch launch{.local = random_group()};
  const bool ragged = test_.modern && random_.chance(60), shifted = random_.chance(25);
  launch.global = launch.local;
  for (unsigned d = 0; d < test_.dimensions; ++d) {
    const int64_t room = std::max<int64_t>(1200 / volume(launch.global), d == 0 ? 2 : 1);
    launch.global[d] *= random_.between(1, std::min<int64_t>(room, random_.pick({2, 4, d == 0 ? 40 : 6})));
    if (ragged) launch.global[d] += random_.below(launch.local[d]);
    // The large offsets make an id that is kept in a short, an int or a uint wrap inside a vector.
    if (shifted)
      launch.offset[d] = random_.chance(75) ? random_.below(300)
                                            : (size_t{1} << random_.pick({15, 16, 31, 32})) - random_.between(1, 20);
  }
  launch.driver_picks_group = !uses_groups_ && random_.chance(55);
  return launch;
}

void Generator::choose_launches() {
  test_.dimensions = has_column_groups_ || is_tall_ ? 2 : row_length_ ? 1 : random_.pick({1, 1, 1, 2, 2, 3});
  test_.launches = {random_launch()};
  if (random_.chance(45)) test_.launches.push_back(random_.chance(60) ? test_.launches[0] : random_launch());
  for (const Launch &launch : test_.launches) most_items_ = std::max<int64_t>(most_items_, volume(launch.global));
}

template <class Measure> Index Generator::over_launches(const Text &text, Measure measure) const {
  Index result{text, ulong_type, ulong_type.highest(), 0};
  for (const Launch &launch : test_.launches) {
    const Span span = measure(launch);
    result.low = std::min<Wide>(result.low, span.first);
    result.high = std::max<Wide>(result.high, span.second);
  }
  return result;
}

/// Usually a variable that is set once at the top of the kernel, and so lives across its barriers.
Index Generator::remembered(const char *prefix, const Index &index) {
  if (random_.chance(15)) return index;
  if (!remembered_.contains(index.text)) remembered_.emplace(index.text, named(prefix, index));
  return remembered_.at(index.text);
}

Index Generator::global_id(unsigned d) {
  return over_launches(format("get_global_id({})", d), [&](const Launch &launch) {
    return Span{launch.offset[d], launch.offset[d] + launch.global[d] - 1};
  });
}

Index Generator::global_size(unsigned d) {
  return over_launches(format("get_global_size({})", d),
                       [&](const Launch &launch) { return Span{launch.global[d], launch.global[d]}; });
}

Index Generator::local_id(unsigned d) {
  return over_launches(format("get_local_id({})", d),
                       [&](const Launch &launch) { return Span{0, launch.local[d] - 1}; });
}

Index Generator::local_size(unsigned d) {
  return over_launches(format("get_local_size({})", d),
                       [&](const Launch &launch) { return Span{last_group_size(launch, d), launch.local[d]}; });
}

Index Generator::group_id(unsigned d) {
  return over_launches(format("get_group_id({})", d),
                       [&](const Launch &launch) { return Span{0, launch.groups()[d] - 1}; });
}

/// The global id without the offset.
Index Generator::position(unsigned d, Type type) {
  Index result = cast(global_id(d), type);
  if (uses_groups_ && random_.chance(15)) {
    const Index size{format("get_{}local_size({})", test_.modern ? "enqueued_" : "", d), ulong_type, 1, 1024};
    result = cast(group_id(d), type) * size + local_id(d);
  } else if (std::ranges::any_of(test_.launches, [&](const Launch &launch) { return launch.offset[d] > 0; })) {
    const Type wrapping = type.as(Type::Unsigned);
    const Index offset{format("get_global_offset({})", d), ulong_type, 0, ulong_type.highest()};
    result = cast(cast(global_id(d), wrapping) - offset, type);
  }
  return remembered("x", {result.text, type, 0, global_size(d).high - 1});
}

/// Counts the work-items of the launch from zero, without gaps.
Index Generator::item_number(Type type) {
  Index number = position(test_.dimensions - 1, type);
  for (unsigned d = test_.dimensions - 1; d-- > 0;) number = number * global_size(d) + position(d, type);
  return {number.text, type, 0, most_items_ - 1};
}

Index Generator::item_count(Type type) {
  Index count = cast(global_size(0), type);
  for (unsigned d = 1; d < test_.dimensions; ++d) count = count * global_size(d);
  return {count.text, type, count.low, most_items_};
}

Index Generator::local_number(Type type) {
  Index number = cast(local_id(test_.dimensions - 1), type);
  for (unsigned d = test_.dimensions - 1; d-- > 0;) number = number * local_size(d) + local_id(d);
  return remembered("lid", {number.text, type, 0, local_count(type).high - 1});
}

Index Generator::local_count(Type type) {
  Index count = cast(local_size(0), type);
  for (unsigned d = 1; d < test_.dimensions; ++d) count = count * local_size(d);
  count.high = over_launches("", [](const Launch &launch) { return Span{0, volume(launch.local)}; }).high;
  return count.low == count.high && random_.chance(50) ? constant(count.low, type) : remembered("size", count);
}

Index Generator::group_number(Type type) {
  Index number = cast(group_id(test_.dimensions - 1), type);
  for (unsigned d = test_.dimensions - 1; d-- > 0;)
    number = number * Index{format("get_num_groups({})", d), ulong_type, 1, group_id(d).high + 1} + group_id(d);
  number.high = over_launches("", [](const Launch &launch) { return Span{0, volume(launch.groups()) - 1}; }).high;
  return number;
}

} // namespace runnel::random_kernels
