// The source of version-1.bin, which was built with -cl-std=CL3.0. Every release must run that binary as it is.
typedef struct {
  int scale;
  float3 shift;
} Settings;

constant int squares[4] = {0, 1, 4, 9};
global int launches = 10;

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void reverse(global int *out, Settings settings) {
  local int staged[4];
  const size_t item = get_local_id(0);
  staged[item] = squares[item] * settings.scale + convert_int(settings.shift.z) + launches;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  out[item] = staged[3 - item];
  if (item == 0) ++launches;
}
