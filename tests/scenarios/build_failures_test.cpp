// "Build failed", and nothing more: a hash kernel that stores single bytes into a union, and the logs of its mistakes.
#include "every_device.h"

#include <array>
#include <cstdint>
#include <cstring>

namespace runnel::test {
namespace {

const char *const source = R"(
typedef struct {
  uint used;
  union { char bytes[72]; ulong words[9]; };
} sponge;

void absorb(sponge *s, char byte) { s->bytes[s->used++ % 72] ^= byte; }

ulong squeeze(const sponge *s) {
  ulong digest = 0xcbf29ce484222325ULL;
  for (int i = 0; i < 9; i++) digest = (digest ^ s->words[i]) * 1099511628211LL;
  return digest;
}

kernel void hash(global ulong *digests) {
  const uint id = get_global_id(0);
  sponge s = {id};
  for (uint i = 0; i < id; i++) absorb(&s, id * 7 + i);
  digests[id] = squeeze(&s);
})";

uint64_t hash_on_host(unsigned id) {
  std::array<uint8_t, 72> bytes{};
  for (unsigned i = 0; i < id; ++i) bytes[(id + i) % 72] ^= id * 7 + i;
  std::array<uint64_t, 9> words;
  std::memcpy(words.data(), bytes.data(), bytes.size());
  uint64_t digest = 0xcbf29ce484222325;
  for (const uint64_t word : words) digest = (digest ^ word) * 1099511628211;
  return digest;
}

std::string log_of_failure(const Session &session, const std::string &text, const char *options = "") {
  const Program program = session.program(text);
  EXPECT_NE(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program, session.device, CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_ERROR);
  return session.build_log(program);
}

TEST(ByteStores, AreRightWithAndWithoutThePragma) {
  std::vector<uint64_t> expected(150);
  for (unsigned id = 0; id < expected.size(); ++id) expected[id] = hash_on_host(id);
  on_every_device([&](const Session &session) {
    for (const std::string pragma : {"", "#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable"}) {
      const Memory digests = session.zeros<uint64_t>(expected.size());
      session.run(session.kernel(pragma + source, "hash"), {{expected.size()}}, digests);
      EXPECT_EQ(session.read<uint64_t>(digests), expected) << pragma;
    }
  });
}

TEST(FailedBuild, GivesThePlaceAndTheSourceLine) {
  on_every_device([](const Session &session) {
    const std::string log = log_of_failure(session, "#line 40 \"hash.cl\"\nkernel void k(global int *out) {\n"
                                                    "  *out = rounds + 1;\n}");
    EXPECT_TRUE(contains(log, "hash.cl:41:10: error"));
    EXPECT_TRUE(contains(log, "*out = rounds + 1;"));
  });
}

TEST(FailedBuild, HasALogWhereverItFailed) {
  on_every_device([](const Session &session) {
    EXPECT_TRUE(contains(log_of_failure(session, "kernel void k() {}", "-cl-no-such-option"), "-cl-no-such-option"));
    EXPECT_TRUE(contains(log_of_failure(session, "#include \"absent.h\""), "absent.h"));
    EXPECT_TRUE(contains(
        log_of_failure(session, "int permute(int);\nkernel void k(global int *p) { *p = permute(*p); }"), "permute"));
    EXPECT_TRUE(
        contains(log_of_failure(session, "int descend(int n) { return n < 2 ? n : descend(n - 1) * descend(n - 2); }"
                                         "\nkernel void k(global int *p) { *p = descend(*p); }"),
                 "descend"));
  });
}

TEST(FailedBuild, ARequiredSubGroupSizeIsKeptOrRefused) {
  on_every_device([](const Session &session) {
    const auto source = [](size_t size, const std::string &value) {
      return "__attribute__((intel_reqd_sub_group_size(" + std::to_string(size) +
             ")))\nkernel void k(global uint *out) { out[get_global_id(0)] = " + value + "; }";
    };
    const Memory out = session.zeros<cl_uint>(64);
    session.run(session.kernel(source(2, "get_local_size(0)"), "k"), {{64}, {64}}, out);
    EXPECT_EQ(session.read<cl_uint>(out)[0], 64);
    const Kernel plain = session.kernel("kernel void k(global uint *out) { *out = get_max_sub_group_size(); }", "k");
    session.run(plain, {{64}, {64}}, out);
    const cl_uint size = session.read<cl_uint>(out)[0];
    // Not by clCreateKernel, which keeps the program for a test that builds it for a GPU.
    Kernel matching;
    CHECK_CL(
        clCreateKernelsInProgram(session.build(source(size, "sub_group_reduce_add(1)")), 1, matching.out(), nullptr));
    session.run(matching, {{64}, {64}}, out);
    EXPECT_EQ(session.read<cl_uint>(out), std::vector<cl_uint>(64, size));
    EXPECT_TRUE(contains(log_of_failure(session, source(64, "sub_group_reduce_add(1)")), "intel_reqd_sub_group_size"));
  });
}

} // namespace
} // namespace runnel::test
