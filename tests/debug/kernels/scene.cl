typedef struct { int kind; float3 colour; float3 glow; } material;
typedef struct { float3 centre; float radius; constant material *surface; } ball;
typedef struct { char name; ball balls[2]; int spare; } world;

constant material brick = {.colour = (float3)(4, 5, 6), .kind = 2};
constant world scene = {
    .name = 'w',
    .balls = {{.centre = {10, 20, 30}, .radius = 1.5f, .surface = &brick}, {.radius = 4, .surface = &brick}},
};
constant float gain = 2.5f;

float brighten(float4 light, int times)
{
    float sum = light.x + light.w; // helper
    return sum * times;
}

kernel void shade(global int *out, int n)
{
    int i = get_global_id(0); // first
    constant ball *b = &scene.balls[i % 2];
    float4 light = (float4)(b->surface->colour, i);
    uchar2 bytes = (uchar2)(200, i);
    float total = brighten(light, n) * gain; // call
    out[i] = total + bytes.x; // store
}

kernel void reverse(global int *out, int n)
{
    local int shared[4];
    int l = get_local_id(0), mine[2] = {l, n};
    shared[l] = 100 + l;
    barrier(CLK_LOCAL_MEM_FENCE); // barrier
    out[get_global_id(0)] = shared[3 - l] + mine[0]; // after
}
