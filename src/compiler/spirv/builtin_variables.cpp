// Variables such as GlobalInvocationId, which are OpenCL C's work-item functions.
#include "compiler/spirv/grammar.h"
#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

struct Query {
  spv::BuiltIn variable;
  const char *function;
};

/// The devices supply these. Those with no `j` at the end take no dimension.
constexpr Query work_item_queries[] = {
    {spv::BuiltInGlobalInvocationId, "_Z13get_global_idj"},
    {spv::BuiltInLocalInvocationId, "_Z12get_local_idj"},
    {spv::BuiltInWorkgroupId, "_Z12get_group_idj"},
    {spv::BuiltInWorkgroupSize, "_Z14get_local_sizej"},
    {spv::BuiltInEnqueuedWorkgroupSize, "_Z23get_enqueued_local_sizej"},
    {spv::BuiltInNumWorkgroups, "_Z14get_num_groupsj"},
    {spv::BuiltInGlobalSize, "_Z15get_global_sizej"},
    {spv::BuiltInGlobalOffset, "_Z17get_global_offsetj"},
    {spv::BuiltInWorkDim, "_Z12get_work_dimv"},
    {spv::BuiltInGlobalLinearId, "_Z20get_global_linear_idv"},
    {spv::BuiltInLocalInvocationIndex, "_Z19get_local_linear_idv"},
};

constexpr Query sub_group_queries[] = {
    {spv::BuiltInSubgroupSize, "get_sub_group_size"},
    {spv::BuiltInSubgroupMaxSize, "get_max_sub_group_size"},
    {spv::BuiltInNumSubgroups, "get_num_sub_groups"},
    {spv::BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
    {spv::BuiltInSubgroupId, "get_sub_group_id"},
    {spv::BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id"},
    {spv::BuiltInSubgroupEqMask, "get_sub_group_eq_mask"},
    {spv::BuiltInSubgroupGeMask, "get_sub_group_ge_mask"},
    {spv::BuiltInSubgroupGtMask, "get_sub_group_gt_mask"},
    {spv::BuiltInSubgroupLeMask, "get_sub_group_le_mask"},
    {spv::BuiltInSubgroupLtMask, "get_sub_group_lt_mask"},
};

Value *ask_device(Reader &reader, const Query &query, Type *type) {
  const bool has_dimensions = StringRef(query.function).ends_with("j");
  expect(type->isIntOrIntVectorTy() && has_dimensions == type->isVectorTy(), "a built-in variable has the wrong type");
  auto *signature = FunctionType::get(reader.builder.getIntNTy(query.variable == spv::BuiltInWorkDim ? 32 : 64),
                                      SmallVector<Type *>(has_dimensions, reader.builder.getInt32Ty()), false);
  auto *function = dyn_cast<Function>(reader.module.getOrInsertFunction(query.function, signature).getCallee());
  expect(function && function->isDeclaration(), "the module defines '{}' itself", query.function);
  function->setCallingConv(CallingConv::SPIR_FUNC);
  function->setConvergent();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setDoesNotAccessMemory();
  return reader.by_component(type, [&](Value *dimension) {
    return reader.resize(reader.call(*function, ArrayRef(dimension).take_front(has_dimensions)), type->getScalarType());
  });
}

} // namespace

Value *read_builtin_variable(Reader &reader, Id variable) {
  const std::optional<Instruction> decoration = reader.decoration(variable, spv::DecorationBuiltIn);
  if (!decoration || reader.definition(variable).op != spv::OpVariable) return nullptr;
  const uint32_t which = (*decoration)[0];
  Type *type = reader.pointee_of(variable);
  for (const Query &query : work_item_queries)
    if (query.variable == which) return ask_device(reader, query, type);
  for (const Query &query : sub_group_queries)
    if (query.variable == which) return reader.call(query.function, {}, type);
  fail(CL_OUT_OF_RESOURCES, "the built-in variable {} is not supported", enumerant_name("BuiltIn", which));
}

} // namespace runnel::spirv
