// Time-warping distance from each recorded wrist movement to a template, within a band; one work-item a group.
//! size 2 512 1<<15
//! global N
//! group 1
//! out int N zero
//! in char N*96*3 random -100 100
//! in char 96*3 random -100 100
//! in int N random 80 97
//! value int 20
#define LENGTH 96
#define FAR (INT_MAX / 2)

kernel void run(global int *score, global const char *recordings, constant char *pattern, global const int *lengths,
                int band) {
  local int rows[2][LENGTH + 1];
  const int id = get_group_id(0);
  global const char *movement = recordings + id * LENGTH * 3;
  local int *above = rows[0], *here = rows[1];

  above[0] = 0;
  for (int j = 1; j <= LENGTH; j++) above[j] = FAR;

  for (int i = 1; i <= lengths[id]; i++) {
    const int3 sample = convert_int3(vload3(i - 1, movement));
    for (int j = 0; j <= LENGTH; j++) here[j] = FAR;
    for (int j = max(1, i - band); j <= min(LENGTH, i + band); j++) {
      const int3 d = sample - convert_int3(vload3(j - 1, pattern));
      here[j] = d.x * d.x + d.y * d.y + d.z * d.z + min(above[j - 1], min(above[j], here[j - 1]));
    }
    local int *swap = above;
    above = here;
    here = swap;
  }
  score[id] = above[LENGTH];
}
