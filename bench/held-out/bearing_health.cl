// Gives the RMS level, crest factor and kurtosis of each window of a machine's vibration, one work-group to a window.
//! size 1 1<<11 1<<16
//! global N*64
//! group 64
//! out float N*3 zero
//! in float N*1500 random -3 4
//! value int 1500
//! tolerance 1e-4
#define WG 64

float group_total(float mine, __local float *pad, bool largest) {
    int t = get_local_id(0);
    pad[t] = mine;
    for (int active = WG / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < active)
            pad[t] = largest ? fmax(pad[t], pad[t + active]) : pad[t] + pad[t + active];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float result = pad[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

__kernel void run(__global float *indicators, __global const float *accel, const int window) {
    __local float pad[WG];
    accel += get_group_id(0) * window;

    float bias = 0;
    for (int i = get_local_id(0); i < window; i += WG)
        bias += accel[i];
    bias = group_total(bias, pad, false) / window;

    float second = 0, fourth = 0, spike = 0;
    for (int i = get_local_id(0); i < window; i += WG) {
        float power = (accel[i] - bias) * (accel[i] - bias);
        second += power;
        fourth += power * power;
        spike = fmax(spike, power);
    }
    second = group_total(second, pad, false) / window;
    fourth = group_total(fourth, pad, false) / window;
    spike = group_total(spike, pad, true);

    if (get_local_id(0) == 0)
        vstore3((float3)(sqrt(second), sqrt(spike / second), fourth / (second * second)), get_group_id(0), indicators);
}
