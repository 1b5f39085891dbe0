// "My constant data is corrupted": a scene in a program-scope struct of arrays of structs, with pointers.
#include "every_device.h"

#include <cstdint>

namespace runnel::test {
namespace {

const char *const source = R"(
typedef struct { int kind; float3 colour; float3 glow; } material;
typedef struct { float3 centre; float radius; __constant material *surface; } ball;
typedef struct { char name; material own[2]; ball balls[3]; __constant material *sky; int spare; } world;

__constant material dusk = {.kind = 7, .glow = {0.5f, 0.25f, 8}};
__constant material brick = {.colour = (float3)(4, 5, 6), .kind = 2};
__constant world scene = {
    .name = 'w',
    .own = {[1] = {.kind = 9, .colour = {1, 2, 3}, .glow = (float3)(1, 2, 3)}},
    .balls = {{.centre = {10, 20, 30}, .radius = 1.5f, .surface = &brick},
              {.surface = &scene.own[1], .centre = (float3)(-1, -2, -3)},
              {.radius = 4, .surface = &scene.own[0]}},
    .sky = &dusk,
};

#define REPORT(b, m)                                                    \
  __global float *row = out + 12 * get_global_id(0);                    \
  vstore3((b).centre, 0, row);                                          \
  row[3] = (b).radius;                                                  \
  row[4] = (m).kind;                                                    \
  vstore3((m).colour, 0, row + 5);                                      \
  vstore3((m).glow, 0, row + 8);                                        \
  row[11] = scene.sky->glow.z + scene.sky->colour.x + scene.spare;

__kernel void through_pointers(__global float *out) {
  __constant ball *b = &scene.balls[get_global_id(0) % 3];
  REPORT(*b, *b->surface)
}

__kernel void whole_copies(__global float *out) {
  world all = scene;
  ball b = all.balls[get_global_id(0) % 3];
  material m = *b.surface;
  REPORT(b, m)
}

__kernel void member_copies(__global float *out) {
  const size_t i = get_global_id(0) % 3;
  ball b;
  material m;
  b.centre = scene.balls[i].centre;
  b.radius = scene.balls[i].radius;
  b.surface = scene.balls[i].surface;
  m.kind = b.surface->kind;
  m.colour = b.surface->colour;
  m.glow = b.surface->glow;
  REPORT(b, m)
}

__kernel void print(__global ulong *address) {
  __constant ball *b = &scene.balls[1];
  *address = (ulong)&scene.own[1];
  printf("%c %f %v3f %.1v3hlf %p\n", scene.name, scene.balls[0].radius, b->centre, b->surface->glow, b->surface);
}

__kernel void layout(__global uint *out) {
  out[0] = sizeof(material);
  out[1] = (__constant char *)&dusk.colour - (__constant char *)&dusk;
  out[2] = (__constant char *)&dusk.glow - (__constant char *)&dusk;
})";

TEST(ConstantScene, EveryWayOfReadingGivesWhatWasWritten) {
  const std::vector<float> three_balls{10, 20, 30, 1.5, 2, 4, 5, 6, 0, 0, 0, 8, //
                                       -1, -2, -3, 0,   9, 1, 2, 3, 1, 2, 3, 8, //
                                       0,  0,  0,  4,   0, 0, 0, 0, 0, 0, 0, 8};
  constexpr size_t items = 99;
  std::vector<float> expected;
  for (size_t item = 0; item < items; item += 3)
    expected.insert(expected.end(), three_balls.begin(), three_balls.end());
  on_every_device([&](const Session &session) {
    for (const char *options : {"", "-cl-opt-disable"}) {
      const Program program = session.build(source, options);
      for (const char *name : {"through_pointers", "whole_copies", "member_copies"}) {
        const Memory out = session.buffer(std::vector<float>(expected.size(), -77));
        session.run(Kernel(create(clCreateKernel, program, name)), {{items}}, out);
        EXPECT_EQ(session.read<float>(out), expected) << name << ' ' << options;
      }
    }
  });
}

TEST(ConstantScene, PrintfShowsMembersAndPointers) {
  on_every_device([](const Session &session) {
    const Kernel kernel = session.kernel(source, "print");
    const Memory address = session.zeros<uint64_t>(1);
    testing::internal::CaptureStdout();
    session.run(kernel, {{1}}, address);
    const std::string printed = testing::internal::GetCapturedStdout();
    const std::string members = "w 1.500000 -1.000000,-2.000000,-3.000000 1.0,2.0,3.0 ";
    ASSERT_EQ(printed.substr(0, members.size()), members);
    EXPECT_EQ(std::stoull(printed.substr(members.size()), nullptr, 16), session.read<uint64_t>(address)[0]);
  });
}

TEST(ConstantScene, Float3MembersTakeSixteenBytes) {
  on_every_device([](const Session &session) {
    const Memory out = session.zeros<cl_uint>(3);
    session.run(session.kernel(source, "layout"), {{1}}, out);
    EXPECT_EQ(session.read<cl_uint>(out), (std::vector<cl_uint>{48, 16, 32}));
  });
}

TEST(ConstantScene, AHostStructOfAnotherSizeIsRefused) {
  on_every_device([](const Session &session) {
    const Kernel kernel = session.kernel("typedef struct { int kind; float3 colour, glow; } material;\n"
                                         "kernel void take(material m, global int *out) { *out = m.kind; }",
                                         "take");
    const char bytes[48] = {};
    EXPECT_EQ(clSetKernelArg(kernel, 0, 28, bytes), CL_INVALID_ARG_SIZE);
    EXPECT_EQ(clSetKernelArg(kernel, 0, 48, bytes), CL_SUCCESS);
  });
}

} // namespace
} // namespace runnel::test
