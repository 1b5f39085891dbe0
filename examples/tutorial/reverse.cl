// Reverses each block of 256 numbers, by way of local memory. It has a bug: see docs/tutorial.md.
kernel void reverse(global const int *in, global int *out) {
  local int block[256];
  int i = get_local_id(0);
  block[i] = in[get_global_id(0)];
  out[get_global_id(0)] = block[255 - i];
}
