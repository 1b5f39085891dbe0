#include "programs.h"

namespace runnel::compiler {
namespace {

KernelInfo last_kernel(const std::string &source, const std::string &options = "") {
  return built(source, options)->kernels.back();
}

TEST(KernelInfo, Arguments) {
  const KernelInfo kernel = last_kernel(R"(
    typedef struct { int a; float3 b; } S;
    kernel void k(char3 c, const global int *restrict p, S s, volatile local float *l, constant uint *t,
                  write_only image2d_t image, sampler_t sampler) {})");
  using Slot = std::tuple<std::string, std::string, ArgumentKind, uint32_t, uint32_t>;
  std::vector<Slot> slots;
  slots.reserve(kernel.arguments.size());
  for (const ArgumentInfo &a : kernel.arguments) slots.emplace_back(a.name, a.type_name, a.kind, a.offset, a.size);
  using enum ArgumentKind;
  EXPECT_EQ(slots, (std::vector<Slot>{{"c", "char3", Value, 0, 4},
                                      {"p", "int*", Buffer, 8, 8},
                                      {"s", "S", Value, 16, 32},
                                      {"l", "float*", Local, 48, 8},
                                      {"t", "uint*", Buffer, 56, 8},
                                      {"image", "image2d_t", Image, 64, 8},
                                      {"sampler", "sampler_t", Sampler, 72, 8}}));
  EXPECT_EQ(kernel.argument_block_size, 80);
  EXPECT_EQ(kernel.arguments[1].type_qualifier, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EXPECT_EQ(kernel.arguments[3].type_qualifier, CL_KERNEL_ARG_TYPE_VOLATILE);
  EXPECT_EQ(kernel.arguments[4].address_qualifier, CL_KERNEL_ARG_ADDRESS_CONSTANT);
  EXPECT_EQ(kernel.arguments[5].access_qualifier, CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
}

TEST(KernelInfo, Attributes) {
  const KernelInfo kernel =
      last_kernel("kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4))) void k() {}");
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
  EXPECT_EQ(kernel.required_local_size, (std::array<size_t, 3>{4, 2, 1}));
}

TEST(KernelInfo, UniformGroups) {
  EXPECT_TRUE(last_kernel(kernel_with("")).needs_uniform_groups);
  EXPECT_FALSE(last_kernel(kernel_with(""), "-cl-std=CL3.0").needs_uniform_groups);
  EXPECT_TRUE(last_kernel(kernel_with(""), "-cl-std=CL3.0 -cl-uniform-work-group-size").needs_uniform_groups);
}

TEST(KernelInfo, FactsFollowCalls) {
  const auto facts = [](const std::string &statement) {
    const KernelInfo kernel =
        last_kernel(kernel_with("f(p);", "void f(global int *p) {" + statement + "}"), "-cl-std=CL3.0");
    return std::array{kernel.observes_groups, kernel.uses_barriers, kernel.uses_sub_groups, kernel.uses_printf};
  };
  using Facts = std::array<bool, 4>;
  EXPECT_EQ(facts("p[get_global_id(0)] = get_global_size(0);"), (Facts{false, false, false, false}));
  for (const std::string query : {"local_id", "local_size", "enqueued_local_size", "group_id", "num_groups"})
    EXPECT_EQ(facts("*p = get_" + query + "(0);"), (Facts{true, false, false, false})) << query;
  EXPECT_EQ(facts("barrier(0);"), (Facts{true, true, false, false}));
  EXPECT_EQ(facts("*p = get_sub_group_id();"), (Facts{true, false, true, false}));
  EXPECT_EQ(facts("printf(\"a\");"), (Facts{false, false, false, true}));
}

TEST(KernelInfo, LocalMemoryOfACalledKernelCountsOnce) {
  const KernelInfo kernel = last_kernel(R"(
    kernel void inner(global int *p) { local int a[10]; a[*p] = 1; }
    kernel void outer(global int *p) { local char b[3]; b[*p] = 1; inner(p); inner(p); })");
  EXPECT_EQ(kernel.name, "outer");
  EXPECT_EQ(kernel.local_bytes, 43);
  EXPECT_TRUE(kernel.observes_groups);
  EXPECT_TRUE(last_kernel("kernel void k(local int *l) {}").observes_groups);
}

TEST(KernelInfo, ProgramVariables) {
  const std::string source =
      kernel_with("static int s; p[0] = s++ + c[*p];", "global long g[3]; constant int c[9] = {1};");
  EXPECT_EQ(built(source, "-cl-std=CL3.0")->variable_bytes, 28);
}

} // namespace
} // namespace runnel::compiler
