// Sub-group functions that move values between work-items, and votes.
#include "overloads.h"
#include "primitives.h"

static uint first_active_lane(void) { return __builtin_ctzl(__runnel_sub_group_ballot(true)); }

static uint rotated_lane(int delta, uint cluster) {
  uint lane = get_sub_group_local_id();
  return (lane & -cluster) | ((lane + delta) & (cluster - 1));
}

BUILTIN int sub_group_any(int predicate) { return __runnel_sub_group_ballot(predicate) != 0; }
BUILTIN int sub_group_all(int predicate) { return __runnel_sub_group_ballot(!predicate) == 0; }
BUILTIN int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
BUILTIN int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
BUILTIN int sub_group_elect(void) { return get_sub_group_local_id() == first_active_lane(); }

#define COMPONENT_FROM_LANE(i, T) __runnel_sub_group_shuffle_##T(value[i], lane)
#define VECTOR_BROADCAST(N, T)                                                                                         \
  BUILTIN T##N sub_group_broadcast(T##N value, uint lane) { return (T##N)(EACH(N, COMPONENT_FROM_LANE, T)); }          \
  BUILTIN T##N sub_group_non_uniform_broadcast(T##N value, uint lane) { return sub_group_broadcast(value, lane); }

#define FROM_LANE(T, NAME, LANE, ...)                                                                                  \
  BUILTIN T sub_group_##NAME(__VA_ARGS__) { return __runnel_sub_group_shuffle_##T(value, LANE); }

#define EXCHANGES(T, ...)                                                                                              \
  FROM_LANE(T, broadcast, lane, T value, uint lane)                                                                    \
  FROM_LANE(T, non_uniform_broadcast, lane, T value, uint lane)                                                        \
  FROM_LANE(T, broadcast_first, first_active_lane(), T value)                                                          \
  FROM_LANE(T, shuffle, lane, T value, uint lane)                                                                      \
  FROM_LANE(T, shuffle_xor, get_sub_group_local_id() ^ mask, T value, uint mask)                                       \
  FROM_LANE(T, shuffle_up, get_sub_group_local_id() - delta, T value, uint delta)                                      \
  FROM_LANE(T, shuffle_down, get_sub_group_local_id() + delta, T value, uint delta)                                    \
  FROM_LANE(T, rotate, get_sub_group_local_id() + delta, T value, int delta)                                           \
  FROM_LANE(T, clustered_rotate, rotated_lane(delta, cluster), T value, int delta, uint cluster)                       \
  FOR_VECTOR_WIDTHS(VECTOR_BROADCAST, T)                                                                               \
  BUILTIN int sub_group_non_uniform_all_equal(T value) {                                                               \
    return sub_group_all(value == sub_group_broadcast_first(value));                                                   \
  }
FOR_TYPES(EXCHANGES, )
