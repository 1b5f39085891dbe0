// A path tracer for a few spheres under an evening sky. One work-item renders one pixel.
typedef enum { MATTE, METAL, GLASS } finish;
typedef struct { finish finish; float3 colour; float3 glow; float roughness; int chequered; } material;
typedef struct { float3 centre; float radius; constant material *surface; } sphere;
typedef struct { float3 from, along; } ray;

constant material tiles = {.colour = {0.75f, 0.75f, 0.72f}, .chequered = 1};
constant material clay = {.colour = {0.80f, 0.22f, 0.12f}};
constant material moss = {.colour = {0.15f, 0.50f, 0.35f}};
constant material steel = {.finish = METAL, .colour = {0.85f, 0.87f, 0.90f}};
constant material brass = {.finish = METAL, .colour = {0.90f, 0.65f, 0.25f}, .roughness = 0.25f};
constant material glass = {.finish = GLASS, .colour = {0.97f, 0.99f, 0.98f}};
constant material lamp = {.glow = {6.0f, 5.2f, 4.2f}};

constant sphere scene[] = {
    {{0.0f, -300.0f, 6.0f}, 300.0f, &tiles}, {{-2.2f, 1.0f, 7.0f}, 1.0f, &steel}, {{0.0f, 1.0f, 6.2f}, 1.0f, &glass},
    {{2.2f, 1.0f, 7.0f}, 1.0f, &clay},       {{1.3f, 0.4f, 4.7f}, 0.4f, &brass},  {{-1.3f, 0.35f, 4.8f}, 0.35f, &moss},
    {{-6.0f, 9.0f, 2.0f}, 4.0f, &lamp},
};

float random_unit(uint *state) {
  *state = *state * 747796405u + 2891336453u;
  const uint mixed = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737u;
  return (mixed >> 8) * 0x1p-24f;
}

float3 random_direction(uint *state) {
  const float z = 2.0f * random_unit(state) - 1.0f, angle = 2.0f * M_PI_F * random_unit(state);
  const float radius = sqrt(1.0f - z * z);
  return (float3)(radius * cos(angle), radius * sin(angle), z);
}

constant sphere *nearest_hit(ray r, float *distance) {
  constant sphere *hit = 0;
  *distance = INFINITY;
  for (int i = 0; i < (int)(sizeof scene / sizeof scene[0]); i++) {
    const float3 to_centre = scene[i].centre - r.from;
    const float middle = dot(to_centre, r.along);
    const float3 miss = to_centre - middle * r.along;
    const float half_chord_squared = scene[i].radius * scene[i].radius - dot(miss, miss);
    if (half_chord_squared < 0.0f) continue;
    const float half_chord = sqrt(half_chord_squared);
    const float t = middle - half_chord > 0.01f ? middle - half_chord : middle + half_chord;
    if (t > 0.01f && t < *distance) {
      *distance = t;
      hit = &scene[i];
    }
  }
  return hit;
}

float3 reflect(float3 along, float3 normal) { return along - 2.0f * dot(along, normal) * normal; }

float3 through_glass(float3 along, float3 normal, uint *state) {
  const bool leaving = dot(along, normal) > 0.0f;
  if (leaving) normal = -normal;
  const float ratio = leaving ? 1.5f : 1.0f / 1.5f, cosine = -dot(along, normal);
  const float bent = 1.0f - ratio * ratio * (1.0f - cosine * cosine);
  if (bent < 0.0f || random_unit(state) < 0.04f + 0.96f * pown(1.0f - cosine, 5)) return reflect(along, normal);
  return ratio * along + (ratio * cosine - sqrt(bent)) * normal;
}

float3 scatter(constant material *surface, float3 along, float3 normal, uint *state) {
  if (surface->finish == GLASS) return through_glass(along, normal, state);
  const float3 jitter = random_direction(state);
  return surface->finish == METAL ? reflect(along, normal) + surface->roughness * jitter : 1.001f * normal + jitter;
}

float3 sky(float3 along) {
  return mix((float3)(0.80f, 0.58f, 0.42f), (float3)(0.14f, 0.26f, 0.52f), sqrt(clamp(4.0f * along.y, 0.0f, 1.0f)));
}

float3 trace(ray r, uint *state) {
  float3 light = 0.0f, carried = 1.0f;
  for (int bounce = 0; bounce < 8; bounce++) {
    float distance;
    constant sphere *hit = nearest_hit(r, &distance);
    if (!hit) return light + carried * sky(r.along);
    r.from += distance * r.along;
    light += carried * hit->surface->glow;
    carried *= hit->surface->colour;
    if (hit->surface->chequered && ((int)floor(r.from.x) + (int)floor(r.from.z)) & 1) carried *= 0.35f;
    r.along = normalize(scatter(hit->surface, r.along, (r.from - hit->centre) / hit->radius, state));
  }
  return light;
}

// The range may be any tile of a picture of width x height pixels. `tile` holds only that.
kernel void render(global uchar4 *tile, int width, int height, int samples) {
  const int x = get_global_id(0), y = get_global_id(1);
  uint state = (y * width + x) * 2654435761u;
  float3 light = 0.0f;
  for (int sample = 0; sample < samples; sample++) {
    const float right = (x + random_unit(&state) - 0.5f * width) / height;
    const float up = (0.36f * height - y - random_unit(&state)) / height;
    light += trace((ray){{0.0f, 1.6f, 0.0f}, normalize((float3)(right, up, 1.55f))}, &state);
  }
  const size_t place = (y - get_global_offset(1)) * get_global_size(0) + (x - get_global_offset(0));
  tile[place] = convert_uchar4_sat((float4)(255.0f * sqrt(light / samples), 255.0f));
}
