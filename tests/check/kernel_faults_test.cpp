// Each case is a faulty kernel and its sound twin in one text: PICK(faulty, sound). The report must name just the lines
// that end in `//!`. The kernel runs as two groups of 8, with `in` holding 0 to 15 and `scratch` room for 8 ints.
#include "check/reports.h"

#include <fmt/core.h>

namespace runnel::test {
namespace {

struct Case {
  std::string name;
  std::string kind; ///< Empty for a kernel that only looks faulty.
  std::string words;
  std::string body;
  std::string before;
  std::string options;
};

constexpr char one_sub_group[] = "__attribute__((intel_reqd_sub_group_size(8)))";

std::ostream &operator<<(std::ostream &stream, const Case &test) { return stream << test.name; }

std::string source_of(const Case &test) {
  return test.before + "\nkernel void " + test.name +
         "(global int *out, global const int *in, local int *scratch) {\n"
         "  int i = get_global_id(0), l = get_local_id(0);\n" +
         test.body + "\n}\n";
}

std::set<unsigned> marked_lines(const std::string &source) {
  std::set<unsigned> lines;
  std::istringstream text(source);
  unsigned number = 1;
  for (std::string line; std::getline(text, line); ++number)
    if (line.ends_with("//!")) lines.insert(number);
  return lines;
}

class Faults : public testing::TestWithParam<Case> {
protected:
  std::vector<Report> run(const std::string &pick) const {
    std::vector<int> ramp(16);
    std::iota(ramp.begin(), ramp.end(), 0);
    const Kernel kernel = session_.kernel(source_of(GetParam()), GetParam().name.c_str(),
                                          "-cl-std=CL3.0 -w -DCALL=__attribute__((noinline)) -DPICK(a,b)=" + pick +
                                              " " + GetParam().options);
    session_.run(kernel, {{16}, {8}}, session_.zeros<int>(16), session_.buffer(ramp), Local{8 * sizeof(int)});
    return take_reports();
  }

  Session session_;
};

TEST_P(Faults, AreNamedAndTheirTwinsAreQuiet) {
  EXPECT_THAT(run("b"), is_quiet);
  if (GetParam().kind.empty()) return;
  const std::vector<Report> reports = run("a");
  ASSERT_THAT(reports, is_one(GetParam().kind, GetParam().words));
  EXPECT_EQ(reports[0].lines, marked_lines(source_of(GetParam()))) << reports[0];
}

const auto by_name = [](const testing::TestParamInfo<Case> &info) { return info.param.name; };

// NOLINTBEGIN(bugprone-throwing-static-initialization): GoogleTest needs its parameters before main.
// clang-format off
const Case memory_cases[] = {
  {"past_end", "out-of-bounds", "write of 4 bytes at offset 64 of 'out', which has 64 bytes", "out[i + PICK(1, 0)] = 1; //!"},
  {"before_start", "out-of-bounds", "'in' is argument 1 (int*), a buffer of 64 bytes", "out[i] = in[i - PICK(1, 0)]; //!"},
  {"into_neighbour", "out-of-bounds", "of 'out'", "out[PICK(in - out, 0) + i] = 1; //!"},
  {"unsigned_wraps", "out-of-bounds", "offset 17179869180", "uint u = i - 1;\n if (PICK(1, i > 0)) out[i] = in[u]; //!"},
  {"loop_one_too_far", "out-of-bounds", "of 'in'", "int s = 0;\n for (int k = 0; k < PICK(17, 16); k++)\n s += in[k]; //!\n out[i] = s;"},
  {"walking_pointer", "out-of-bounds", "of 'in'",
   "global const int *p = in + 16;\n for (int k = 0; k < i + PICK(2, 1); k++)\n out[i] += *--p; //!"},
  {"chosen_pointer", "out-of-bounds", "of 'in'", "global const int *p = i & 1 ? in : out;\n out[i] = p[i + PICK((i & 1), 0)]; //!"},
  {"local_argument", "out-of-bounds", "local memory of 32 bytes", "scratch[l + PICK(1, 0)] = 1; //!"},
  {"local_array", "out-of-bounds", "'tile' takes 32 bytes of local memory", "local int tile[8];\n tile[PICK(i, l)] = 1; //!"},
  {"constant_table", "out-of-bounds", "of 'table'", "out[i] = table[in[i] % PICK(4, 3)]; //!", "constant int table[] = {1, 2, 3};"},
  {"private_constant_index", "out-of-bounds", "of 'a'", "int a[2] = {1, 2};\n out[i] = a[PICK(2, 1)]; //!"},
  {"in_helper", "out-of-bounds", "#1 in_helper program.cl:5", "int a[4];\n put(a, i % PICK(5, 4));", "void put(int *p, int k) { p[k] = 1; } //!"},
  {"struct_member", "out-of-bounds", "the array 'b' in 's'", "S s = {0};\n s.b[i % PICK(3, 2)] = 1; //!\n out[i] = s.c;",
   "typedef struct { int a; int b[2]; int c; } S;"},
  {"member_in_buffer", "out-of-bounds", "the array 'b' in 'in'", "out[i] = ((global const S *)in)[1].b[i % PICK(3, 2)]; //!",
   "typedef struct { int a; int b[2]; int c; } S;"},
  {"loop_that_never_advances", "out-of-bounds", "the array 'bytes'", "State s = {0};\n absorb(&s, 8 + i);\n out[i] = s.words[0];",
   "typedef struct { union { char bytes[72]; ulong words[9]; }; int used, spare[9]; } State;\n"
   "void absorb(State *s, int n) {\n for (int k = 0; k < n && s->used < 80; PICK(, k++))\n s->bytes[s->used++] = 1; //!\n}"},
  {"pointer_in_struct", "out-of-bounds", "of 'a'", "int a[4] = {0};\n View v[2] = {{a}, {a + 4}};\n out[i] = v[i & 1].p[PICK(0, -(i & 1))]; //!",
   "typedef struct { int *p; } View;"},
  {"buffer_in_struct", "out-of-bounds", "of 'in'", "View v[2] = {{in}, {in}};\n out[i] = v[i & 1].p[i + PICK(1, 0)]; //!",
   "typedef struct { global const int *p; } View;"},
  {"cursor_in_struct", "out-of-bounds", "of 'out'", "Cursor c = {.p = out + i + 5000}, d = c;\n d.p -= PICK(10, 5000);\n put(&d);",
   "typedef struct { char pad[3]; global int *p; } Cursor;\nvoid put(Cursor *c) { *c->p++ = 1; } //!"},
  {"through_integer", "out-of-bounds", "", "*(global int *)((ulong)out + 4 * (i + PICK(1, 0))) = 1; //!"},
  {"row", "out-of-bounds", "of a row in 't'", "local int t[3][8];\n t[1][l + PICK(1, 0)] = 1; //!"},
  {"middle_row", "out-of-bounds", "of a row in 'a'", "int a[2][2][2] = {0};\n out[i] = a[0][l % PICK(3, 2)][1]; //!"},
  {"component_read", "out-of-bounds", "offset 16 of 'v'", "int4 v = i;\n out[i] = v[in[i] % PICK(5, 4)]; //!"},
  {"component_write", "out-of-bounds", "of a row in 'v'", "int4 v[2] = {i, i};\n v[0][in[i] % PICK(5, 4)] = 1; //!\n out[i] = v[1].x;"},
  {"misaligned_bytes", "misaligned", "of 'c'", "char c[32] = {0};\n out[i] = *(int *)(c + in[PICK(1, 4)]); //!"},
  {"vector_load", "out-of-bounds", "of 'in'", "out[i] = vload3(0, in + min(i, PICK(14, 13))).z; //!"},
  {"atomic", "out-of-bounds", "atomic update", "atomic_inc(out + i + PICK(1, 0)); //!"},
  {"copy_too_long", "out-of-bounds", "async copy's write",
   "event_t e = async_work_group_copy(scratch, in, PICK(9, 8), 0); //!\n wait_group_events(1, &e);"},
  {"null", "null-pointer", "read of 4 bytes through a null pointer", "global const int *p = in[i] < PICK(8, 16) ? in : 0;\n out[i] = p[1]; //!"},
  {"wild", "invalid-pointer", "0x7654320", "out[i] = *PICK((global int *)(0x7654320UL + 4 * in[0]), in); //!"},
  {"misaligned", "misaligned", "multiple of 16", "out[i] = ((global const int4 *)(in + PICK(1, 4)))->x; //!"},
  {"misaligned_component", "misaligned", "in a vector at offset 4", "out[i] = ((global const int4 *)(in + PICK(1, 4)))->w; //!"},
  {"misaligned_chosen_component", "misaligned", "multiple of 16", "out[i] = (*(global const int4 *)(in + PICK(2, 4)))[i & 3]; //!"},
  {"misaligned_component_write", "misaligned", "multiple of 8", "if (i == 0) ((global int2 *)(out + PICK(1, 2)))->y = 1; //!"},
  {"divide", "division-by-zero", "work-item (0, 0, 0)", "out[i] = 7 / (in[i] + PICK(0, 1)); //!"},
  {"vector_remainder", "division-by-zero", "", "out[i] = ((int2)7 % (int2)(1, in[i] + PICK(0, 1))).x; //!"},
  {"flat_view_of_rows", "", "", "int a[4][4] = {0};\n int *p = &a[0][0];\n out[i] = p[i] + *(a[0] + i);"},
  {"trailing_array", "", "", "out[i] = ((global const S *)in)->rest[i % 15];", "typedef struct { int n; int rest[1]; } S;"},
  {"printed_vector", "", "", "if (in[i] > 99) printf(\"%v4hlf\", (float4)i);"},
  {"out_and_back", "", "", "global const int *p = in - 100;\n out[i] = p[100 + i];"},
};

const Case race_cases[] = {
  {"missing_barrier", "data-race", "read-write data race within a work-group, on local memory",
   "local int t[8];\n t[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);\n t[l] = i; //!\n PICK(, barrier(CLK_LOCAL_MEM_FENCE));\n out[i] = t[7 - l]; //!"},
  {"read_before_equal_writes", "data-race", "read-write data race between work-groups",
   "if (i == 0) scratch[0] = out[PICK(0, 1)]; //!\n if (l == 0) out[0] = 7; //!"},
  {"wrong_fence", "data-race", "add CLK_GLOBAL_MEM_FENCE",
   "out[i] = i; //!\n barrier(PICK(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE));\n scratch[l] = out[i ^ 1]; //!"},
  {"lock_step", "data-race", "lock step",
   "volatile local int *s = scratch;\n s[l] = i; barrier(CLK_LOCAL_MEM_FENCE);\n if (l < 2) s[l] += s[l + 2]; //!\n"
   "PICK(, barrier(CLK_LOCAL_MEM_FENCE));\n if (l < 1) out[i] = s[0] + s[1]; //!"},
  {"between_groups", "data-race", "between work-groups", "out[i] = 1; //!\n barrier(CLK_GLOBAL_MEM_FENCE);\n scratch[l] = out[i ^ PICK(8, 1)]; //!"},
  {"different_values", "data-race", "write-write", "out[0] = PICK(i, 5); //!"},
  {"one_byte", "data-race", "offset 1 of 'out'", "((global char *)out)[PICK((i == 2 ? 1 : i), i)] = i; //!"},
  {"reader_hides_behind_writer", "data-race", "", "scratch[l] = out[get_group_id(0)]; //!\n"
   "barrier(PICK(CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE));\n if (l == 0) out[get_group_id(0)] = 1; //!"},
  {"atomic_and_plain", "data-race", "between an atomic and a plain access", "atomic_inc(out); //!\n if (i == 15) out[1] = PICK(*out, atomic_add(out, 0)); //!"},
  {"narrow_scope", "data-race", "scope is one group",
   "atomic_fetch_add_explicit((global atomic_int *)out, 1, memory_order_relaxed, PICK(memory_scope_work_group, memory_scope_device)); //!"},
  {"relaxed_flag", "data-race", "between work-groups",
   "global atomic_int *flag = (global atomic_int *)out;\n if (i == 0) out[1] = 7; //!\n"
   "if (i == 0) atomic_store_explicit(flag, 1, PICK(memory_order_relaxed, memory_order_release));\n"
   "if (i == 8 && atomic_load_explicit(flag, memory_order_acquire)) out[2] = out[1]; //!"},
  {"last_group_sums", "data-race", "between work-groups",
   "if (l) return;\n out[1 + get_group_id(0)] = i; //!\n PICK(, mem_fence(CLK_GLOBAL_MEM_FENCE));\n if (atomic_inc(out) == 1) out[3] = out[1]; //!"},
  {"within_sub_group", "data-race", "within a work-group",
   "scratch[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);\n scratch[l] = i; //!\n PICK(, sub_group_barrier(CLK_LOCAL_MEM_FENCE));\n out[i] = scratch[l ^ 1] + get_sub_group_id(); //!"},
  {"copy_not_awaited", "data-race", "with an async copy",
   "scratch[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);\n event_t e = async_work_group_copy(scratch, in, 8, 0); //!\n"
   "PICK(barrier(CLK_LOCAL_MEM_FENCE), wait_group_events(1, &e));\n out[i] = scratch[l]; //!\n wait_group_events(1, &e);"},
  {"one_fence_many_reads", "data-race", "the barrier is at program.cl:6:2",
   "local int t[8];\n t[l] = scratch[l] = i; //!\n barrier(PICK(CLK_GLOBAL_MEM_FENCE, CLK_LOCAL_MEM_FENCE));\n int s = t[l ^ 1] + t[l ^ 2]; //!\n"
   "s += scratch[l ^ 3];\n barrier(CLK_GLOBAL_MEM_FENCE);\n out[i] = s + t[l ^ 4];"},
  {"one_write_many_reads", "data-race", "within a work-group",
   "scratch[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);\n scratch[l] = i; //!\n PICK(, barrier(CLK_LOCAL_MEM_FENCE));\n int s = scratch[l ^ 1] + scratch[l ^ 2]; //!\n out[i] = s + scratch[l ^ 3];"},
  {"guess_never_verified", "data-race", "between an atomic and a plain access",
   "int guess = *out, seen; //!\n while (PICK((atomic_cmpxchg(out, guess, guess + 1), 0), (seen = atomic_cmpxchg(out, guess, guess + 1)) != guess)) guess = seen; //!"},
  {"guess_of_another_cell", "data-race", "between an atomic and a plain access",
   "int guess = out[PICK(1, 0)], seen; //!\n while ((seen = atomic_cmpxchg(out, guess, guess + 1)) != guess) guess = seen;\n atomic_inc(out + 1); //!"},
  {"guess_in_union", "", "", "add((global float *)out + i % 2, 1);",
   "void add(volatile global float *p, float x) {\n union { uint u; float f; } old, sum;\n"
   "do { old.f = *p; sum.f = old.f + x; } while (atomic_cmpxchg((volatile global uint *)p, old.u, sum.u) != old.u);\n}"},
  {"guess_of_double", "", "", "global double *p = (global double *)out; ulong seen = as_ulong(p[i % 2]), guess;\n"
   "do guess = seen, seen = atom_cmpxchg((global ulong *)&p[i % 2], guess, as_ulong(as_double(guess) + 1)); while (seen != guess);"},
  {"guess_in_local_memory", "", "", "if (l == 0) *scratch = 0;\n barrier(CLK_LOCAL_MEM_FENCE);\n int guess = *scratch;\n"
   "while (!atomic_compare_exchange_weak_explicit((local atomic_int *)scratch, &guess, guess + 1, memory_order_relaxed, memory_order_relaxed));"},
  {"own_components", "", "", "global int4 *v = (global int4 *)out;\n if (i == 0) v->x = v->x + 1;\n if (i == 1) v->yz = (int2)(2, 3);\n if (i == 9) v->w = 4;"},
  {"own_subscripts", "", "", "((global int8 *)out)[i / 8][l] += i;"},
  {"lock", "", "", "global atomic_flag *lock = (global atomic_flag *)out;\n while (atomic_flag_test_and_set(lock));\n out[1]++;\n atomic_flag_clear(lock);"},
  {"collectives", "", "", "out[i] = work_group_scan_inclusive_add(in[i]) + work_group_broadcast(i, 3) + sub_group_reduce_max(i);"},
};

const Case uninitialised_cases[] = {
  {"branch", "uninitialised-value", "branch on an uninitialised value; it comes from 'x'",
   "int x; //!\n if (in[i] < PICK(8, 16)) x = 1;\n if (x > 0) //!\n out[i] = 1;"},
  {"address", "uninitialised-value", "address computed", "int k PICK(, = 0); //!\n out[i] = in[k & 15]; //!"},
  {"through_arithmetic", "uninitialised-value", "written to global memory",
   "float a[4]; //!\n for (int k = 0; k < PICK(3, 4); k++) a[k] = k;\n out[i] = twice(a[i & 3]); //!", "float twice(float x) { return sin(x) * 2; }"},
  {"stale_local", "uninitialised-value", "comes from 'scratch'",
   "if (PICK(i < 8, 1)) scratch[l] = 1;\n barrier(CLK_LOCAL_MEM_FENCE);\n out[i] = scratch[7 - l]; //!"},
  {"local_counter", "uninitialised-value", "comes from 'count'",
   "local int count; //!\n if (PICK(0, l == 0)) count = 0;\n barrier(CLK_LOCAL_MEM_FENCE);\n out[i] = atomic_inc(&count); //!"},
  {"forgotten_member", "uninitialised-value", "comes from 's'", "S s; //!\n s.a = 1; PICK(, s.b = 2);\n if (i < 8) ((global S *)out)[i] = s; //!",
   "typedef struct { char a; int b; } S;"},
  {"each_iteration", "uninitialised-value", "comes from 't'", "for (int k = 0; k < 2; k++) {\n int t; //!\n if (k < PICK(1, 2)) t = k;\n out[i] += t; //!\n }"},
  {"atomic_operand", "uninitialised-value", "passed to atomic_add", "int x PICK(, = 1); //!\n atomic_add(out, x); //!"},
  {"reduced", "uninitialised-value", "passed to work_group_reduce_add",
   "int x; //!\n if (PICK(l, 1)) x = 1;\n int sum = work_group_reduce_add(x); //!\n if (l == 5) out[i] = sum;"},
  {"shuffle_past_edge", "uninitialised-value", "comes from the result of sub_group_shuffle_up",
   "int below = sub_group_shuffle_up(i, 1); //!\n if (PICK(1, get_sub_group_local_id() > 0))\n out[i] = below; //!"},
  {"shuffle_of_absent", "uninitialised-value", "comes from the result of sub_group_shuffle_xor",
   "if (l & 1) return;\n out[i] = sub_group_shuffle_xor(i, PICK(1, 2)); //!"},
  {"empty_ballot", "uninitialised-value", "sub_group_ballot_find_lsb", "out[i] = sub_group_ballot_find_lsb(sub_group_ballot(l > PICK(8, 6))); //!", one_sub_group},
  {"sum_by_shuffles", "", "", "int s = i;\n for (int d = 4; d; d /= 2) s += sub_group_shuffle_down(s, d);\n if (l == 0) out[i] = s;", one_sub_group},
  {"arithmetic_on_garbage", "", "", "int n; float4 v; v.x = 1;\n n = n - INT_MAX - 2;\n out[i] = smoothstep((float4)0, v, (float4)2).x;"},
  {"packed_bits", "", "", "uint x, y, z; uchar t[4]; int4 v, d; v.x = 4; d.x = in[2];\n"
   "for (int k = 0; k < 32; k++) x = x << 1 | in[k / 2] & 1, y = y & ~(1u << k) | (in[1] << k);\n"
   "for (int k = 0; k < 8; k++) t[k / 2] = t[k / 2] & ~(15 << k % 2 * 4) | in[k] << k % 2 * 4;\n"
   "out[i] = x + y + t[i & 3] + bitselect(z, 1u, ~0u) + (v / d).x;"},
  {"spelt_out_padding", "", "", "S s;\n s.low = s.high = i;\n if (i < 5) ((global S *)out)[i] = s;", "typedef struct { int low, high, pad; } S;"},
  {"copied_padding", "", "", "local float3 t[2];\n if (l < 2) t[l].x = 1, t[l].y = 2, t[l].z = 3;\n barrier(CLK_LOCAL_MEM_FENCE);\n"
   "event_t e = async_work_group_copy((global float3 *)out + i / 8 * 2, t, 2, 0);\n wait_group_events(1, &e);"},
  {"unused_lanes", "", "", "float4 v; v.x = i; v.z = 1;\n float4 w = sqrt(v * v);\n float3 t; t.xy = w.xz; t.z = 0;\n"
   "if (i < 4) ((global float3 *)out)[i] = t + cross((float4)(t, v.w), (float4)1).xyz;"},
  {"masked_and_unchosen", "", "", "union { uchar b[4]; uint w; } u; u.b[0] = 1; u.b[2] = 2;\n int2 v; v.x = 1;\n"
   "out[i] = (u.w & 0xff) + (uchar)(u.w >> 16) + select(v.y, v.x, 1) + shuffle(v, (uint2)0).y;"},
};

const Case divergence_cases[] = {
  {"early_return", "barrier-divergence", "only 4 of the group's 8 work-items", "if (i >= PICK(12, 8)) return;\n barrier(CLK_LOCAL_MEM_FENCE); //!"},
  {"two_barriers", "barrier-divergence", "different calls",
   "if (PICK(l, i / 8)) {\n barrier(CLK_LOCAL_MEM_FENCE); //!\n out[i] = 1;\n } else\n barrier(CLK_LOCAL_MEM_FENCE); //!"},
  {"uneven_loop", "barrier-divergence", "", "for (int k = 0; k < PICK(l, i / 8 + 1); k++)\n barrier(CLK_LOCAL_MEM_FENCE); //!"},
  {"other_iteration", "barrier-divergence", "different iterations",
   "for (int k = 0; k < 2; k++)\n if (k == PICK(l & 1, i / 8))\n barrier(CLK_LOCAL_MEM_FENCE); //!"},
  {"uneven_loop_between", "", "", "for (int k = l; k < 24; k += 8) {\n while (1) { while (out[i] < k) out[i]++; barrier(CLK_LOCAL_MEM_FENCE); if (out[i]++ > 99 || in[1]) break; }\n }"},
  {"collective", "barrier-divergence", "work_group_reduce_add", "if (PICK(l & 1, i < 8))\n work_group_reduce_add(i); //!"},
  {"broadcast_source", "barrier-divergence", "different arguments", "out[i] = work_group_broadcast(i, PICK(l, 2)); //!"},
  {"part_of_sub_group", "barrier-divergence", "sub-group", "if (PICK(l & 1, i < 8))\n sub_group_barrier(CLK_LOCAL_MEM_FENCE); //!"},
  {"copy_arguments", "async-copy", "different arguments", "event_t e = async_work_group_copy(scratch, in, PICK(l + 1, 8), 0); //!\n wait_group_events(1, &e);"},
  {"copy_forgotten", "async-copy", "without waiting", "event_t e = async_work_group_copy(scratch, in, 8, 0); //!\n PICK(, wait_group_events(1, &e));"},
  {"no_such_event", "async-copy", "invalid event", "event_t e = PICK(0, async_work_group_copy(scratch, in, 8, 0));\n wait_group_events(1, &e); //!"},
};

constexpr const char *fast = "-cl-fast-relaxed-math";
const Case arithmetic_cases[] = {
  {"hash", "signed-overflow", "does not fit in 'int'", "out[i] = (PICK(i, (uint)i) * 1103515245 + 2000000000) & 0xffff; //!"},
  {"sum", "signed-overflow", "2147483633 + 15", "int big = INT_MAX - PICK(14, 15);\n out[i] = big + in[i]; //!"},
  {"difference", "signed-overflow", "-2147483634 - 15", "int low = INT_MIN + PICK(14, 15) + in[0];\n out[i] = low - in[i]; //!"},
  {"negation", "signed-overflow", "0 - -2147483648", "out[i] = -(INT_MIN + PICK(0, 1) + in[i]); //!"},
  {"increment", "signed-overflow", "2147483647 + 1", "int n = INT_MAX - PICK(0, 1) - in[i];\n out[i] = ++n; //!"},
  {"product", "signed-overflow", "65536 * 32768", "out[i] = (in[1] << 16) * PICK((in[1] << 15), -(in[1] << 15)); //!"},
  {"long_product", "signed-overflow", "in 'long'", "long a = 3037000499L + in[PICK(1, 0)];\n out[i] = a * a >> 32; //!"},
  {"quotient", "signed-overflow", "-2147483648 / -1", "out[i] = (INT_MIN + in[PICK(0, 1)]) / -in[1]; //!"},
  {"narrow_and_unsigned", "", "", "char c = 127; c += in[i]; c++;\n out[i] = c + (uint)INT_MAX * in[i] + (in[i] << 31);"},
  {"cast", "conversion-overflow", "2147483600 to 'int'", "out[i] = (int)(PICK(0x1p31f, -0x1p31f) * in[1]); //!"},
  {"cast_of_nan", "conversion-overflow", "NaN to 'int'", "out[i] = 0.0f / in[PICK(0, 1)]; //!"},
  {"negative_to_unsigned", "conversion-overflow", "-1 to 'uint'", "out[i] = (uint)(PICK(-1.0, -0.9) * in[1]); //!"},
  {"rounded_up", "conversion-overflow", "255.5 to 'uchar'",
   "out[i] = PICK(convert_uchar4_rte, convert_uchar4)((float4)(1, 2, 255.5f * in[1], 3)).z; //!"},
  {"half_to_short", "conversion-overflow", "to 'short'", "out[i] = PICK(convert_short, convert_short_sat)((half)(40000.0f * in[1])); //!",
   "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"},
  {"infinity_is_born", "non-finite-value", "an operation gives inf", "float x = 1.0f / in[PICK(0, 1)]; //!\n x = x * 2 + 1;\n out[i] = x > 2;", "", fast},
  {"nan_of_library", "non-finite-value", "log gives NaN", "out[i] = as_int(log(in[i] - PICK(0.5f, -0.5f))); //!", "", fast},
  {"nan_is_tested", "non-finite-value", "isnan is given NaN", "out[i] = isnan(as_float(in[i] - PICK(1, 0))); //!", "", "-cl-finite-math-only"},
  {"infinity_through_helper", "non-finite-value", "is given -inf", "out[i] = is_low(as_float(in[0] | PICK(0xff800000, 0)));",
   "int is_low(float x) { return x < 0; } //!", fast},
  {"infinities_in_exact_math", "", "", "float x = 1.0f / in[i];\n out[i] = as_int(max(x, -INFINITY) + clamp(x - x, 0.0f, 1.0f));"},
};

const Case builtin_cases[] = {
  {"max_of_nan", "undefined-argument", "max is undefined for NaN, and is given NaN and 0.25", "out[i] = as_int(PICK(max, fmax)(0.0f / in[i], 0.25f)); //!"},
  {"min_of_vector", "undefined-argument", "2 and NaN", "out[i] = min((double3)(1, 2, 3), (double3)(0, 0.0 / in[PICK(0, 1)], 0)).x; //!"},
  {"empty_clamp", "undefined-argument", "minimum of 0 above a maximum of -1", "out[i] = clamp((int2)i, 0, in[i] - PICK(1, 0)).x; //!"},
  {"unsigned_clamp", "undefined-argument", "4294967295", "out[i] = PICK(clamp((uint)i, (uint)-in[1], 5u), clamp(i, -in[1], 5)); //!"},
  {"real_clamp", "undefined-argument", "clamp", "out[i] = clamp(0.5f, (float)in[i], PICK(14.0f, 15.0f)); //!"},
  {"extrapolation", "undefined-argument", "weight of 1.5", "out[i] = mix((float2)0, (float2)8, in[3] / PICK(2.0f, 3.0f)).y; //!"},
  {"flat_step", "undefined-argument", "smoothstep", "out[i] = as_int(smoothstep(0.0f, in[i] + PICK(0.0f, 1.0f), 0.5f)); //!"},
  {"wide_factor", "undefined-argument", "8388608 and 2", "out[i] = mad24(PICK(8388608, -8388608) * in[1], 2, 1); //!"},
  {"wide_unsigned_factor", "undefined-argument", "mul24", "out[i] = mul24(2u, (uint)in[i] + PICK(0xfffff1, 0xfffff0)); //!"},
  {"field_too_wide", "undefined-argument", "18 bits at offset 15", "out[i] = bitfield_extract_unsigned(i, in[i], PICK(18, 17)); //!"},
  {"large_angle", "undefined-argument", "half_sin", "out[i] = half_sin(in[i] * PICK(5000.0f, 4000.0f)); //!"},
  {"negative_base", "undefined-argument", "native_powr", "out[i] = as_int(native_powr(in[i] - PICK(1.0f, 0.0f), 2.0f)); //!"},
  {"huge_vector", "undefined-argument", "fast_normalize", "out[i] = as_int(fast_normalize((float3)(in[1] * PICK(1.2e19f, 1e19f))).x); //!"},
  {"zero_to_the_zero", "undefined-argument", "under unsafe math for 0 and 0", "out[i] = as_int(pow((float)in[i], in[PICK(0, 1)])); //!", "", "-cl-unsafe-math-optimizations"},
  {"even_root", "undefined-argument", "rootn", "out[i] = as_int(rootn(-8.0f, in[PICK(2, 3)])); //!", "", "-cl-unsafe-math-optimizations"},
  {"aligned_halves", "undefined-argument", "4 bytes past a multiple of 8", "out[i] = vloada_half3(0, (global const half *)(in + PICK(1, 2))).x; //!"},
  {"no_stride", "undefined-argument", "stride of 0",
   "event_t e = async_work_group_strided_copy(scratch, in, 8, PICK(0, 2), 0); //!\n wait_group_events(1, &e);"},
  {"broadcast_as_shuffle", "undefined-argument", "differs within the sub-group", "out[i] = PICK(sub_group_broadcast, sub_group_shuffle)(i, l ^ 1); //!", one_sub_group},
  {"broadcast_of_the_active", "undefined-argument", "3 here and 2", "if (l > 1) out[i] = sub_group_non_uniform_broadcast(i, PICK(l, 2)); //!", one_sub_group},
  {"uneven_rotation", "undefined-argument", "sub_group_clustered_rotate", "out[i] = sub_group_clustered_rotate(i, in[PICK(l, 1)], 4); //!"},
  {"odd_cluster", "undefined-argument", "clusters of 3", "out[i] = sub_group_clustered_reduce_add(i, PICK(3, 4)); //!"},
  {"no_such_lane", "undefined-argument", "the id 8", "out[i] = sub_group_broadcast(i, in[PICK(8, 7)]); //!", one_sub_group},
  {"no_such_item", "undefined-argument", "local id 8 in a group of 8", "work_group_broadcast(i, in[PICK(8, 7)]); //!"},
};

// With a layout seed the checker keeps the calls of these functions, and without one it inlines them.
const Case call_cases[] = {
  {"stack_of_calls", "out-of-bounds", "#1 twice program.cl:4:2\n    #2 stack_of_calls program.cl:9:2",
   "int a[4], b[4];\n twice(a, 0);\n twice(b, PICK(3, 2));\n twice(a, 1);",
   "CALL void put(int *p, int k) { p[k] = 1; } //!\nCALL void twice(int *p, int k) {\n put(p, k);\n put(p, k + 1); }"},
  {"passed_astray", "out-of-bounds", "of 'out'", "put(out - 5000, 5000 + i);\n put(out + PICK((in - out), 0), i);", "CALL void put(global int *p, int k) { p[k] = 1; } //!"},
  {"returned_pointer", "out-of-bounds", "of 'b'", "int a[8], b[2];\n *on(a, 7) = 1;\n *on(on(b, 100), PICK(-98, -99)) = 1; //!", "CALL int *on(int *p, int k) { return p + k; }"},
  {"passed_member", "out-of-bounds", "the array 'rows' in 's'", "S s;\n int a[9];\n put(a, 8);\n put(s.rows[in[PICK(2, 1)]].b, 0);",
   "typedef struct { struct { int a, b[3]; } rows[2]; int rest[8]; } S;\nCALL void put(int *p, int k) { p[k] = 1; } //!"},
  {"passed_cursor", "out-of-bounds", "of 'out'", "Cursor c, d;\n aim(&c, out - 5000);\n d = c;\n put(d, 5000 + i + PICK(1, 0));",
   "typedef struct { char pad[3]; global int *p; } Cursor;\nCALL void aim(Cursor *c, global int *p) { c->p = p; }\nCALL void put(Cursor c, int k) { c.p[k] = 1; } //!"},
  {"overwritten_cursor", "", "", "Cursor c = {.p = (global int *)in + 16};\n move(&c, (ulong)out);\n c.p[i] = 1;",
   "typedef union { global int *p; ulong bits; } Cursor;\nCALL void move(Cursor *c, ulong to) { c->bits = to; }"},
  {"passed_integer", "out-of-bounds", "of 'a'", "out[i] = outer(PICK(4, 3));",
   "CALL int at(ulong address) { return *(private int *)address; } //!\nCALL int outer(int k) { int a[4] = {0}; return at((ulong)a + 4 * k); }"},
  {"own_copy", "out-of-bounds", "of 's'", "S s = {{1, 2}};\n out[i] = get(s, PICK(2, 1));\n out[i] /= s.w[0];",
   "typedef struct { int w[2]; } S;\nCALL int get(S s, int k) { s.w[0] = 0; return ((int *)&s)[k]; } //!"},
  {"dangling", "", "", "int *p = own(i);\n out[i] = deep(i);\n *p = 1;",
   "CALL int *own(int x) { int a[64]; a[x] = x; return a; }\nCALL int deep(int x) { int b[64] = {0}; return b[x]; }"},
  {"race_in_helpers", "data-race", "#1 race_in_helpers program.cl:7:32\n  earlier read", "put(scratch, l);\n barrier(CLK_LOCAL_MEM_FENCE); put(scratch, l); PICK(, barrier(CLK_LOCAL_MEM_FENCE));\n out[i] = get(scratch, l) + get(scratch, l ^ 1);",
   "CALL void put(int *p, int k) { p[k] = k; } //!\nCALL int get(int *p, int k) { return p[k]; } //!\n"},
  {"guess_in_helpers", "", "", "int guess = peek(out), seen;\n while ((seen = swap(out, guess, guess + 1)) != guess) guess = seen;",
   "CALL int peek(global int *p) { return *p; }\nCALL int swap(global int *p, int old, int new) { return atomic_cmpxchg(p, old, new); }"},
  {"passed_order", "data-race", "between work-groups",
   "global atomic_int *flag = (global atomic_int *)out;\n if (i == 0) out[1] = 7; //!\n if (i == 0) raise(flag, PICK(memory_order_relaxed, memory_order_release));\n"
   "if (i == 8 && atomic_load(flag)) out[2] = out[1]; //!\n if (i == 99) raise(flag, memory_order_seq_cst);",
   "CALL void raise(global atomic_int *flag, memory_order order) { atomic_store_explicit(flag, 1, order); }"},
  {"passed_unset", "uninitialised-value", "comes from 'x'", "int x PICK(, = 1); //!\n test(out + i, i);\n test(out + i, x);", "CALL void test(global int *p, int x) { if (x) *p = 1; } //!"},
  {"returned_unset", "uninitialised-value", "comes from 'v'", "float2 v; //!\n v.x = 1;\n swapped(v);\n out[i] = swapped(swapped(v)).PICK(y, x); //!", "CALL float2 swapped(float2 v) { return v.yx; }"},
  {"unset_by_helper", "uninitialised-value", "comes from 'made'", "out[i] = make(1).b;\n out[i] += make(PICK(0, 1)).b; //!",
   "typedef struct { int a, b; } S;\nCALL S make(int all) { S made; made.a = 1; //!\n if (all) made.b = 2; return (S){made.a, made.b}; }"},
  {"bits_in_helpers", "", "", "uint x;\n for (int k = 0; k < 32; k++) x = without(x, k) | in[0] << k;\n out[i] = x;", "CALL uint without(uint x, int k) { return x & ~(1u << k); }"},
  {"rule_in_helper", "division-by-zero", "#1 rule_in_helper program.cl:5:", "out[i] = over(1);\n out[i] += over(i + PICK(0, 1));", "CALL int over(int x) { return 7 / x; } //!"},
  {"infinity_passed_on", "non-finite-value", "is given inf", "out[i] = is_low(same(as_float(in[0] | PICK(0x7f800000, 0))));",
   "CALL float same(float x) { return x; }\nCALL int is_low(float x) { return x < 0; } //!", fast},
  {"builtin_in_helper", "undefined-argument", "mul24", "out[i] = times(1) + times(in[1] << PICK(24, 2));", "CALL int times(int x) { return mul24(x, 2); } //!"},
  {"sub_group_in_helper", "barrier-divergence", "#1 sub_group_in_helper program.cl:5:", "out[i] = sum(i);\n if (PICK(l & 1, i < 8)) out[i] = sum(1);", "CALL int sum(int x) { return sub_group_reduce_add(x); } //!"},
  {"barrier_in_helper", "barrier-divergence", "different calls", "if (PICK(l, i / 8)) wait(); else wait();", "CALL void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); } //!"},
};
// clang-format on
// NOLINTEND(bugprone-throwing-static-initialization)

INSTANTIATE_TEST_SUITE_P(Memory, Faults, testing::ValuesIn(memory_cases), by_name);
INSTANTIATE_TEST_SUITE_P(Races, Faults, testing::ValuesIn(race_cases), by_name);
INSTANTIATE_TEST_SUITE_P(Uninitialised, Faults, testing::ValuesIn(uninitialised_cases), by_name);
INSTANTIATE_TEST_SUITE_P(Arithmetic, Faults, testing::ValuesIn(arithmetic_cases), by_name);
INSTANTIATE_TEST_SUITE_P(Builtins, Faults, testing::ValuesIn(builtin_cases), by_name);
INSTANTIATE_TEST_SUITE_P(Divergence, Faults, testing::ValuesIn(divergence_cases), by_name);
INSTANTIATE_TEST_SUITE_P(Calls, Faults, testing::ValuesIn(call_cases), by_name);

/// Inlined, this would be 2^levels copies of `first`, which is line 1. Level n takes its first call if bit n % 4 is
/// set.
std::string doubling(const std::string &first, unsigned levels) {
  std::string source = "void f0(int x, int *sums) { " + first + " }\n";
  for (unsigned level = 1; level <= levels; ++level)
    source += fmt::format("void f{0}(int x, int *sums) {{ sums[1]++; if (x & {2}) f{1}(x, sums);\n"
                          "else f{1}(x, sums); }}\n",
                          level, level - 1, 1U << level % 4);
  return source + fmt::format("kernel void deep(global int *out) {{ int sums[2] = {{0}}, x = get_global_id(0); "
                              "f{}(x, sums); out[x] = sums[0] + sums[1]; }}",
                              levels);
}

TEST(DeepCalls, GiveRightResultsAndTheTrueStack) {
  const Session session;
  const auto out = session.zeros<int>(16);
  session.run(session.kernel(doubling("sums[x == 5 ? 2 : 0] = x;", 60), "deep", "-cl-std=CL1.2"), {{16}, {8}}, out);
  std::vector<int> expected(16);
  std::iota(expected.begin(), expected.end(), 60);
  expected[5] = 60;
  EXPECT_EQ(session.read<int>(out), expected);
  const std::vector<Report> reports = take_reports();
  ASSERT_THAT(reports, is_one("out-of-bounds", "at offset 8 of 'sums'"));
  EXPECT_THAT(reports[0].lines, testing::ElementsAre(1));
  for (unsigned level = 1; level <= 60; ++level)
    EXPECT_THAT(reports[0].text,
                testing::HasSubstr(fmt::format("#{0} f{0} program.cl:{1}:", level, 2 * level + level % 2)));
  EXPECT_THAT(reports[0].text, testing::HasSubstr("#61 deep program.cl:122:"));
}

TEST(DeepCalls, AreRefusedIfBarriersMultiplyThem) {
  const Session session;
  const Kernel kernel = session.kernel(doubling("barrier(CLK_LOCAL_MEM_FENCE);", 15), "deep");
  const auto out = session.zeros<int>(16);
  EXPECT_ANY_THROW(session.run(kernel, {{16}, {8}}, out); session.read<int>(out));
  EXPECT_THAT(take_reports(),
              testing::Contains(testing::Field(&Report::text, testing::HasSubstr("more than 400000 instructions"))));
}

} // namespace
} // namespace runnel::test
