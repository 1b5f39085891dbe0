// One round of liveness analysis on a control-flow graph: a block pulls the 256-bit live sets of its successors.
//! size 8000 360000 12000000
//! global N
//! out uint 8*N zero
//! out uchar N zero
//! in uint 8*N random 0 4294967296
//! in uint N+1 ramp 2 2
//! in int 2*N+2 random -300 900
//! in uchar 4*N random 0 256
//! in uchar 2*N random 0 256
//! value int N
uint8 register_bit(uint reg) {
  const uint8 word = (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
  return select((uint8)(0), (uint8)(1u << (reg & 31)), word == (uint8)(reg >> 5));
}

kernel void run(global uint8 *next_in, global uchar *changed, global const uint8 *live_in, global const uint *edges,
                global const int *jump, global const uchar4 *uses, global const uchar2 *defs, int blocks) {
  const int b = get_global_id(0);
  uint8 live = 0;
  for (uint e = edges[b], end = edges[b + 1]; e != end; e++) {
    const int target = b + jump[e];
    if (target >= 0 && target < blocks) // other jumps leave the module
      live |= live_in[target];
  }

  const uchar2 d = defs[b];
  const uchar4 u = uses[b];
  live &= ~(register_bit(d.x) | register_bit(d.y));
  live |= register_bit(u.x) | register_bit(u.y) | register_bit(u.z) | register_bit(u.w);

  next_in[b] = live;
  changed[b] = any(live != live_in[b]);
}
