#define AT(address) ((global int *)(ulong)(address))
#define FAR (1L << 44)

kernel void null_store(global int *out, int n)
{
    global int *p = get_global_id(0) == 1237 ? 0 : out;
    *p = n; // null_store
}

kernel void one_lane(global int *out, int n)
{
    size_t i = get_global_id(0);
    if (i == 37)
        out[FAR] = n; // one_lane
}

int fetch(global int *place)
{
    return *place; // gather
}

kernel void gather(global int *out, int n)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    out[y * 64 + x] = fetch(x == 13 && y == 21 ? AT(64) : out + x); // caller
}

kernel void far_index(global int *out, int n)
{
    size_t i = get_global_id(0);
    out[i == 37 ? (size_t)n << 40 : i] = n; // far_index
}

kernel void in_place(global int *out, int n)
{
    size_t i = get_global_id(0);
    out[i] = *(out[i] == 99 ? AT(1 << 13) : out[i] < 0 ? AT(1 << 14) : out + 4095) - 5000; // in_place
}

kernel void after_barrier(global int *out, int n)
{
    local long places[64];
    size_t l = get_local_id(0);
    places[l] = get_global_id(0) == 130 ? FAR : l;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(out + places[63 - l]); // after_barrier
}

kernel void off_the_end(global int *out, int n)
{
    out[get_global_id(0)] = -1; // off_the_end
}

kernel void never_advances(global int *out, int n)
{
    char bytes[72];
    int at = 0;
    for (int i = 0; i < out[get_global_id(0) + 1];)
        ((volatile char *)bytes)[at++] = n; // never_advances
    out[0] = bytes[n];
}

kernel void prints(global int *out, int n)
{
    printf("before %d", n);
    out[FAR] = n; // prints
    printf("after\n");
}

kernel void sound(global int *out, int n)
{
    out[get_global_id(0)] += n;
}
