// Much of the language at once, for each target to compile.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef struct { char tag; double2 pair; int list[5]; } record;
typedef struct { int length; union { char bytes[72]; ulong words[9]; }; } block;
global int launches;

void put(block *b, char byte) { b->bytes[b->length++ % 72] = byte; }

kernel void hash(global ulong *out, global const char *text, int n)
{
    block b = {0};
    for (int i = 0; i < n; i++)
        put(&b, text[i]);
    out[get_global_id(0)] = b.words[n % 9];
}

kernel void mixture(global double *out, record r, local int *shared, constant half *scale, write_only image2d_t picture)
{
    int l = get_local_id(0), own = l, *either = l & 1 ? (int *)shared : &own;
    shared[l] = sub_group_reduce_add(r.list[l % 5]) + work_group_scan_inclusive_max(l);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_linear_id()] = sin(r.pair.x * *either) + *scale * (half)l + (to_local(either) != 0);
    write_imagef(picture, (int2)(l, 0), rsqrt((float)l));
    if (atomic_inc(&launches) == 0)
        printf("%d\n", l);
}
