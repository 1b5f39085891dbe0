constant float weights[6] = {1, 2, 3, 4, 5, 6};

kernel void patterns(global float *out, global const float *in, global const int *index, int n)
{
    size_t i = get_global_id(0);
    float a = in[i]; // contiguous
    float b = in[64 * i]; // strided
    float c = in[n * i]; // run-time stride
    float d = in[index[i]]; // gathered
    float e = weights[n]; // uniform
    for (int k = 0; k < n; k++) // uniform loop
        a = sqrt(a * b + c) / (a + d);
    while (a > e) // divergent loop
        a = sqrt(a) - b;
    if (a > 0) // divergent
        out[i] = a; // store
}

kernel void tiled(global float *out, local float *spare, read_only image2d_t picture)
{
    local float tile[256];
    size_t l = get_local_id(0);
    tile[l] = spare[l] = read_imagef(picture, (int2)(l, 0)).x;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[255 - l]; // backwards
}

kernel void locks(global int *lock)
{
    while (atomic_xchg(lock, 1)) {
    }
    lock[1]++;
    atomic_xchg(lock, 0);
}

kernel void looks_up(global float *out, global const int *index)
{
    int k = index[get_global_id(0)];
    float w = mix(weights[k], weights[k + 1], 0.25f); // table
    out[get_global_id(0)] = sqrt(w);
}
