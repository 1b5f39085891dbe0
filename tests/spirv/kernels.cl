// Compiled to SPIR-V by Clang, and also built from source to give the expected results. Each kernel runs in groups of 64.
typedef struct {
  short key;
  float3 place;
  uchar flags[5];
} Record;

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

static uint collatz(uint n) {
  uint steps = 0;
  for (; n > 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

kernel void control(global uint *out) {
  uint i = get_global_id(0), value = collatz(i + 1);
  switch (i % 5) {
  case 0: value += primes[i % 8]; break;
  case 3: value *= 2;
  case 4: value ^= 0x55; break;
  }
  out[i] = value;
}

kernel void records(global uint *out) {
  uint i = get_global_id(0);
  Record all[3];
  for (int k = 0; k < 3; ++k) {
    all[k].key = i - k;
    all[k].place = (float3)(i, k, 2);
    for (int f = 0; f < 5; ++f) all[k].flags[f] = k * f + i;
  }
  Record chosen = all[i % 3];
  out[i] = chosen.key + dot(chosen.place, chosen.place.zxy) + chosen.flags[i % 5];
}

kernel void arithmetic(global uint *out) {
  int i = get_global_id(0);
  float4 x = (float4)(i, -i, 0.5f, i * 0.25f);
  int4 n = convert_int4_sat_rte(clamp(x, -20.0f, 90.0f)) + (int4)(mul_hi(i, 1 << 30), rotate(i, 7), clz(i), abs(i - 9));
  out[i] = n.x + (n.y >> 1) + n.z / 3 + n.w % 7 + as_uint(sqrt((float)i)) + as_uint(exp(x.z) + (float)log(i + 1.0)) + any(n > 50);
}

kernel void groups(global uint *out) {
  local uint shared[64], total;
  uint i = get_local_id(0);
  if (i == 0) total = 0;
  shared[i] = i * get_group_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&total, shared[63 - i]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = total + shared[i ^ 1] + work_group_scan_inclusive_add(i) + sub_group_reduce_max(i & 1);
}
