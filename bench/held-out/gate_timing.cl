// One pass of timing analysis over a netlist: each gate takes the latest signal among its inputs,
// with delays interpolated from its cell type's table, and notes the pin that was critical.
//! size 64 1<<18 1<<23
//! global N
//! out float N zero
//! out int N zero
//! in uint N+1 ramp 4 4
//! in uint N*4+4 random 0 N
//! in int N*4+4 random 0 60
//! in int N*2 random 0 1792
//! in int N random 0 1792
//! in uchar N random 0 48
//! in int 48*64 random 8 400
typedef struct { int arrival, slew; } signal_t;

// Both coordinates have eight fractional bits.
static int cell_delay(global const int *table, int slew, int load) {
  global const int *p = table + (slew >> 8) * 8 + (load >> 8);
  int fs = slew & 255, fl = load & 255;
  int fast = p[0] * (256 - fl) + p[1] * fl;
  int slow = p[8] * (256 - fl) + p[9] * fl;
  return (fast * (256 - fs) + slow * fs) >> 16;
}

kernel void run(global float *settled_ns, global int *critical_pin, global const uint *fanin_start,
                global const uint *driver, global const int *wire_ps, global const signal_t *signals,
                global const int *load, global const uchar *cell_type, global const int *library) {
  uint gate = get_global_id(0);
  global const int *table = library + 64 * cell_type[gate];
  int latest = 0, culprit = -1;
  for (uint pin = fanin_start[gate]; pin != fanin_start[gate + 1]; ++pin) {
    signal_t s = signals[driver[pin]];
    int t = s.arrival + wire_ps[pin] + cell_delay(table, s.slew, load[gate]);
    if (t > latest) {
      latest = t;
      culprit = pin;
    }
  }
  settled_ns[gate] = latest * 0.001f;
  critical_pin[gate] = culprit;
}
