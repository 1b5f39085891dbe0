//! size 256 4096
//! global N
//! group 128
//! out float 4*N zero
//! in float 4*N random 0 1
//! local 128*16
//! value int N
//! tolerance 1e-3
kernel void run(global float4 *accel, global const float4 *body, local float4 *tile, int n)
{
    int l = get_local_id(0), width = get_local_size(0);
    float4 me = body[get_global_id(0)];
    float3 sum = 0.0f;
    for (int base = 0; base < n; base += width) {
        tile[l] = body[base + l];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < width; j++) {
            float3 d = tile[j].xyz - me.xyz;
            float inverse = rsqrt(dot(d, d) + 0.01f);
            sum += d * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accel[get_global_id(0)] = (float4)(sum, 0.0f);
}
