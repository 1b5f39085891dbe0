// Blade-element momentum theory: the thrust and torque of each blade section at each operating point.
//! size 4 1536 1536*48
//! global 32 N
//! out float 2*32*N zero
//! in float 32 ramp 1.6 0.2
//! in float 32 random 1.5 3
//! in float 32 random 0 0.08
//! in float N random 6 14
//! in float N random 0.9 1.3
//! in float N random 0 0.1
//! value float 10
//! value float 63
//! tolerance 1e-3
#define BLADES 3
#define RHO 1.225f

// Lift and drag of an aerofoil that blends into a flat plate as it stalls.
float2 polar(float alpha)
{
    float stalled = smoothstep(0.2f, 0.45f, fabs(alpha));
    float2 attached = (float2)(0.3f + 5.7f * alpha, 0.008f + 0.1f * alpha * alpha);
    float2 plate = (float2)(sin(2.0f * alpha), 2.0f * pown(sin(alpha), 2));
    return mix(attached, plate, stalled);
}

__kernel void run(__global float2 *loads, __global const float *station, __global const float *chord,
                  __global const float *twist, __global const float *wind, __global const float *omega,
                  __global const float *pitch, float r_root, float r_tip)
{
    int s = get_global_id(0), op = get_global_id(1);
    float r = r_root + station[s];
    float solidity = BLADES * chord[s] / (2.0f * M_PI_F * r);
    float a = 0.2f, a_swirl = 0.0f, cn = 0.0f, ct = 0.0f, speed = 0.0f;

    for (int iter = 0; iter < 16; iter++) {
        float axial = wind[op] * (1.0f - a), tangential = omega[op] * r * (1.0f + a_swirl);
        float phi = atan2(axial, tangential);
        float cos_phi, sin_phi = sincos(phi, &cos_phi);
        float2 c = polar(phi - twist[s] - pitch[op]);
        cn = c.x * cos_phi + c.y * sin_phi;
        ct = c.x * sin_phi - c.y * cos_phi;
        speed = hypot(axial, tangential);

        float tip_loss = M_2_PI_F * acos(exp(-0.5f * BLADES * (r_tip - r) / (r * sin_phi)));
        float k = fmax(solidity * cn / (4.0f * tip_loss * sin_phi * sin_phi), 0.0f);
        float k_swirl = clamp(solidity * ct / (4.0f * tip_loss * sin_phi * cos_phi), -0.3f, 0.3f);
        a = mix(a, fmin(k / (1.0f + k), 0.45f), 0.4f);
        a_swirl = mix(a_swirl, k_swirl / (1.0f - k_swirl), 0.4f);
    }
    loads[op * get_global_size(0) + s] = 0.5f * RHO * speed * speed * chord[s] * (float2)(cn, ct * r);
}
