// Divergent bounces through a scene of constant structs that point at their materials.
//! size 16 192
//! global N N
//! group 8 8
//! out float 4*N*N zero
//! value int N
//! tolerance 5e-2
typedef struct { int mirror; float3 colour; float3 glow; } material;
typedef struct { float3 centre; float radius; constant material *surface; } sphere;

constant material chalk = { .colour = (float3)(0.7f, 0.7f, 0.6f) };
constant material steel = { .mirror = 1, .colour = (float3)(0.9f, 0.9f, 0.9f) };
constant material lamp = { .glow = (float3)(4.0f, 4.0f, 3.0f) };
constant sphere scene[] = {
    { (float3)(0.0f, -101.0f, 4.0f), 100.0f, &chalk }, { (float3)(-1.1f, 0.0f, 4.0f), 1.0f, &steel },
    { (float3)(1.1f, 0.0f, 4.5f), 1.0f, &chalk },      { (float3)(0.0f, 4.0f, 4.0f), 1.5f, &lamp },
    { (float3)(0.2f, -0.7f, 2.8f), 0.3f, &steel },     { (float3)(0.0f, 0.0f, 30.0f), 22.0f, &chalk },
};

float uniform(uint *state)
{
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) * (1.0f / 16777216.0f);
}

constant sphere *nearest(float3 from, float3 along, float *distance)
{
    constant sphere *hit = 0;
    *distance = 1e30f;
    for (int i = 0; i < 6; i++) {
        float3 to = scene[i].centre - from;
        float b = dot(to, along), gap = b * b - dot(to, to) + scene[i].radius * scene[i].radius;
        if (gap < 0.0f)
            continue;
        float t = b - sqrt(gap);
        if (t > 1e-2f && t < *distance) {
            *distance = t;
            hit = &scene[i];
        }
    }
    return hit;
}

kernel void run(global float4 *picture, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    uint state = (y * n + x) * 2654435761u;
    float3 light = 0.0f;
    for (int sample = 0; sample < 8; sample++) {
        float3 from = 0.0f, carried = 1.0f;
        float u = (x + uniform(&state)) / n, v = (y + uniform(&state)) / n;
        float3 along = normalize((float3)(u - 0.5f, 0.5f - v, 0.8f));
        for (int bounce = 0; bounce < 5; bounce++) {
            float distance;
            constant sphere *hit = nearest(from, along, &distance);
            if (!hit) {
                light += carried * 0.5f;
                break;
            }
            material m = *hit->surface;
            from += along * distance;
            float3 normal = (from - hit->centre) / hit->radius;
            light += carried * m.glow;
            carried *= m.colour;
            if (m.mirror) {
                along -= 2.0f * dot(along, normal) * normal;
            } else {
                float z = 2.0f * uniform(&state) - 1.0f, angle = 2.0f * M_PI_F * uniform(&state);
                float r = sqrt(1.0f - z * z);
                along = normalize(normal * 1.001f + (float3)(r * cos(angle), r * sin(angle), z));
            }
        }
    }
    picture[y * n + x] = (float4)(light / 8.0f, 1.0f);
}
