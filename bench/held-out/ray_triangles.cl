// Distance along each ray to the nearest of a list of triangles.
//! size 1<<8 1<<13 1<<21
//! global N
//! group 64
//! out float N zero
//! in float 8*N random -1 1
//! in float 12*128 random -1 1
//! value int 128
//! tolerance 1e-2
#define EPSILON 1e-5f
#define FAR 4.0f

typedef struct Ray {
  float3 origin;
  float3 direction;
} Ray;

typedef struct Triangle {
  float3 a, b, c;
} Triangle;

bool intersect(const Ray *ray, __global const Triangle *tri, float *t) {
  float3 edge1 = tri->b - tri->a;
  float3 edge2 = tri->c - tri->a;
  float3 p = cross(ray->direction, edge2);
  float det = dot(edge1, p);
  if (fabs(det) < EPSILON) return false;

  float invDet = 1.0f / det;
  float3 toOrigin = ray->origin - tri->a;
  float u = dot(toOrigin, p) * invDet;
  if (u < 0.0f || u > 1.0f) return false;

  float3 q = cross(toOrigin, edge1);
  float v = dot(ray->direction, q) * invDet;
  if (v < 0.0f || u + v > 1.0f) return false;

  *t = dot(edge2, q) * invDet;
  return *t > EPSILON;
}

__kernel void run(__global float *depth, __global const Ray *rays, __global const Triangle *triangles,
                  const int triangleCount) {
  const int id = get_global_id(0);
  Ray ray = rays[id];
  ray.direction = normalize(ray.direction);

  float nearest = FAR;
  for (int i = 0; i < triangleCount; i++) {
    float t;
    if (intersect(&ray, &triangles[i], &t) && t < nearest) nearest = t;
  }
  depth[id] = nearest;
}
