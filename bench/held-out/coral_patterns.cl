// One step of a two-chemical reaction and diffusion on a wrapped grid, with a nine-point stencil.
//! size 16 448 14336
//! global 1024 N
//! out float 2048*N zero
//! in float 2048*N random 0.1 0.9
//! value int 1024
//! value int N
//! value float 0.0545
//! value float 0.062
//! tolerance 1e-5
#define AT(i, j) field[(((j) + ny) % ny) * nx + ((i) + nx) % nx]

__kernel void run(__global float2 *next, __global const float2 *field, int nx, int ny, float feed, float kill)
{
    int i = get_global_id(0), j = get_global_id(1);
    float2 c = AT(i, j);
    float2 sides = AT(i - 1, j) + AT(i + 1, j) + AT(i, j - 1) + AT(i, j + 1);
    float2 corners = AT(i - 1, j - 1) + AT(i + 1, j - 1) + AT(i - 1, j + 1) + AT(i + 1, j + 1);
    float2 lap = 0.2f * sides + 0.05f * corners - c;

    float reaction = c.x * c.y * c.y;
    float2 rate = (float2)(lap.x - reaction + feed * (1.0f - c.x), 0.5f * lap.y + reaction - (feed + kill) * c.y);
    next[j * nx + i] = clamp(c + 0.5f * rate, 0.0f, 1.0f);
}
