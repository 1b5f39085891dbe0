// Where a work-item stands among the sub-groups, and the functions of ballots.
#include "collectives/group_size.h"
#include "primitives.h"

static uint sub_groups_in(uint work_items) {
  return (work_items + __runnel_sub_group_size() - 1) / __runnel_sub_group_size();
}

BUILTIN uint get_max_sub_group_size(void) { return __runnel_sub_group_size(); }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() / __runnel_sub_group_size(); }
BUILTIN uint get_sub_group_local_id(void) { return (uint)get_local_linear_id() % __runnel_sub_group_size(); }
BUILTIN uint get_num_sub_groups(void) { return sub_groups_in(group_size()); }

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return sub_groups_in(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}

BUILTIN uint get_sub_group_size(void) {
  uint size = __runnel_sub_group_size();
  return __builtin_elementwise_min(size, group_size() - get_sub_group_id() * size);
}

static uint4 as_ballot(ulong bits) { return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0); }
static ulong as_bits(uint4 ballot) { return ballot.x | (ulong)ballot.y << 32; }

// `count` is from 1 to 64.
static ulong first_lanes(uint count) { return ULONG_MAX >> (64 - count); }
static ulong own_lane(void) { return 1ul << get_sub_group_local_id(); }
static ulong lanes_before(void) { return own_lane() - 1; }
static ulong lanes_up_to_own(void) { return lanes_before() | own_lane(); }
static ulong bits_in_sub_group(uint4 ballot) { return as_bits(ballot) & first_lanes(get_max_sub_group_size()); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(own_lane()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(lanes_before()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(lanes_up_to_own()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(first_lanes(get_max_sub_group_size()) & ~lanes_before()); }

BUILTIN uint4 get_sub_group_gt_mask(void) {
  return as_ballot(first_lanes(get_max_sub_group_size()) & ~lanes_up_to_own());
}

BUILTIN uint4 sub_group_ballot(int predicate) { return as_ballot(__runnel_sub_group_ballot(predicate)); }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return (as_bits(ballot) & own_lane()) != 0; }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) { return as_bits(ballot) >> index & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcountl(bits_in_sub_group(ballot)); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return __builtin_ctzg(bits_in_sub_group(ballot), -1); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - __builtin_clzg(bits_in_sub_group(ballot), 64); }

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcountl(as_bits(ballot) & lanes_up_to_own());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcountl(as_bits(ballot) & lanes_before());
}
