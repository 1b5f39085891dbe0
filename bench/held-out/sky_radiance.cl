// Bakes a sky dome by integrating single Rayleigh and Mie scattering along each view ray. Lengths are in kilometres.
//! size 40 320 3600
//! global N N//2
//! out float 2*N*N zero
//! value float 0.35
//! value float 0.76
//! tolerance 2e-3
#define PLANET 6360.0f
#define ATMOSPHERE 6420.0f
#define VIEW_STEPS 12
#define SUN_STEPS 4

float distanceToSpace(float3 p, float3 dir)
{
    float b = dot(p, dir);
    return sqrt(fmax(b * b - dot(p, p) + ATMOSPHERE * ATMOSPHERE, 0.0f)) - b;
}

// Of air, and of haze.
float2 density(float3 p) { return exp((PLANET - length(p)) / (float2)(8.0f, 1.2f)); }

kernel void run(global float4 *sky, float sunElevation, float g)
{
    const float3 betaR = (float3)(5.8e-3f, 13.5e-3f, 33.1e-3f);
    const float betaM = 21e-3f;
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);

    float azimuth = 2.0f * M_PI_F * (x + 0.5f) / width;
    float elevation = M_PI_2_F * (y + 0.5f) / height;
    float3 view = (float3)(cos(elevation) * cos(azimuth), sin(elevation), cos(elevation) * sin(azimuth));
    float3 sun = (float3)(cos(sunElevation), sin(sunElevation), 0.0f);
    float3 eye = (float3)(0.0f, PLANET + 0.2f, 0.0f);

    float ds = distanceToSpace(eye, view) / VIEW_STEPS;
    float2 viewDepth = 0.0f;
    float3 sumR = 0.0f, sumM = 0.0f;
    for (int i = 0; i < VIEW_STEPS; i++) {
        float3 p = eye + view * ((i + 0.5f) * ds);
        float2 here = density(p) * ds;
        viewDepth += here;

        float dl = distanceToSpace(p, sun) / SUN_STEPS;
        float2 depth = viewDepth;
        for (int j = 0; j < SUN_STEPS; j++)
            depth += density(p + sun * ((j + 0.5f) * dl)) * dl;

        float3 transmittance = exp(-(betaR * depth.x + 1.1f * betaM * depth.y));
        sumR += transmittance * here.x;
        sumM += transmittance * here.y;
    }

    float mu = dot(view, sun);
    float phaseR = 3.0f / (16.0f * M_PI_F) * (1.0f + mu * mu);
    float phaseM = (1.0f - g * g) / (4.0f * M_PI_F * pow(1.0f + g * g - 2.0f * g * mu, 1.5f));
    sky[y * width + x] = (float4)(20.0f * (sumR * betaR * phaseR + sumM * betaM * phaseM), 1.0f);
}
