// One day of an epidemic on a contact network: each person gathers exposure from infectious contacts.
//! size 64 1<<17 1<<22
//! global N
//! group 64
//! out float N*4 zero
//! in float N*4 random 0 0.25
//! in uint N+1 ramp 12 12
//! in uint N*12+12 random 0 N
//! in uchar N*12+12 random 1 240
//! in uchar N random 0 4
//! value float 0.002
//! tolerance 1e-4
__constant float protection[4] = {0.0f, 0.45f, 0.7f, 0.85f};

// A state holds the chances of being susceptible, exposed, infectious and recovered.
__kernel void run(__global float4* tomorrow, __global const float4* today, __global const uint* offsets,
                  __global const uint* contacts, __global const uchar* minutes, __global const uchar* doses,
                  const float rate_per_minute)
{
    const uint person = get_global_id(0);

    float escape = 1.0f;
    for (uint e = offsets[person]; e < offsets[person + 1]; ++e) {
        if (minutes[e] < 15)
            continue;
        escape *= 1.0f - rate_per_minute * minutes[e] * today[contacts[e]].z;
    }

    const float4 s = today[person];
    const float caught = s.x * (1.0f - escape) * (1.0f - protection[doses[person]]);
    const float onset = s.y / 3.0f;
    const float healed = s.z / 7.0f;
    tomorrow[person] = s + (float4)(-caught, caught - onset, onset - healed, healed);
}
