// The collectives of work-groups and sub-groups.
#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

struct Combination {
  Op uniform, non_uniform;
  const char *name;
  bool is_signed = true;
};

constexpr Combination combinations[] = {
    {OpGroupIAdd, OpGroupNonUniformIAdd, "add"},
    {OpGroupFAdd, OpGroupNonUniformFAdd, "add"},
    {OpGroupIMulKHR, OpGroupNonUniformIMul, "mul"},
    {OpGroupFMulKHR, OpGroupNonUniformFMul, "mul"},
    {OpGroupSMin, OpGroupNonUniformSMin, "min"},
    {OpGroupUMin, OpGroupNonUniformUMin, "min", false},
    {OpGroupFMin, OpGroupNonUniformFMin, "min"},
    {OpGroupSMax, OpGroupNonUniformSMax, "max"},
    {OpGroupUMax, OpGroupNonUniformUMax, "max", false},
    {OpGroupFMax, OpGroupNonUniformFMax, "max"},
    {OpGroupBitwiseAndKHR, OpGroupNonUniformBitwiseAnd, "and"},
    {OpGroupBitwiseOrKHR, OpGroupNonUniformBitwiseOr, "or"},
    {OpGroupBitwiseXorKHR, OpGroupNonUniformBitwiseXor, "xor"},
    {OpGroupLogicalAndKHR, OpGroupNonUniformLogicalAnd, "logical_and"},
    {OpGroupLogicalOrKHR, OpGroupNonUniformLogicalOr, "logical_or"},
    {OpGroupLogicalXorKHR, OpGroupNonUniformLogicalXor, "logical_xor"},
};

/// The operands after the scope: a value, and then numbers of lanes.
constexpr std::pair<Op, const char *> exchanges[] = {
    {OpGroupNonUniformBroadcast, "sub_group_non_uniform_broadcast"},
    {OpGroupNonUniformBroadcastFirst, "sub_group_broadcast_first"},
    {OpGroupNonUniformShuffle, "sub_group_shuffle"},
    {OpGroupNonUniformShuffleXor, "sub_group_shuffle_xor"},
    {OpGroupNonUniformShuffleUp, "sub_group_shuffle_up"},
    {OpGroupNonUniformShuffleDown, "sub_group_shuffle_down"},
    {OpGroupNonUniformAll, "sub_group_non_uniform_all"},
    {OpGroupNonUniformAny, "sub_group_non_uniform_any"},
};

/// The same, where the first is taken or given whole.
constexpr std::pair<Op, const char *> ballots[] = {
    {OpGroupNonUniformElect, "sub_group_elect"},
    {OpGroupNonUniformBallot, "sub_group_ballot"},
    {OpGroupNonUniformInverseBallot, "sub_group_inverse_ballot"},
    {OpGroupNonUniformBallotBitExtract, "sub_group_ballot_bit_extract"},
    {OpGroupNonUniformBallotFindLSB, "sub_group_ballot_find_lsb"},
    {OpGroupNonUniformBallotFindMSB, "sub_group_ballot_find_msb"},
};

bool is_of_work_group(const Reader &reader, Id scope) {
  const std::optional<uint64_t> known = reader.number(scope);
  expect(known == ScopeWorkgroup || known == ScopeSubgroup, "its scope is not the constant Workgroup or Subgroup");
  return known == ScopeWorkgroup;
}

void expect_sub_group(const Reader &reader, Id scope) {
  expect(!is_of_work_group(reader, scope), "its scope is not Subgroup");
}

Value *as_number(Reader &reader, Value *value) {
  return value->getType()->isIntegerTy(1) ? reader.builder.CreateZExt(value, reader.builder.getInt32Ty()) : value;
}

SmallVector<Operand> lanes(Reader &reader, std::span<const Id> ids) {
  return to_vector(map_range(ids, [&](Id id) { return Operand{reader.as_word(id), false}; }));
}

/// Calls a built-in on each component of the `values`, which are of one type.
Value *on_components(Reader &reader, StringRef name, std::span<const Id> values, ArrayRef<Operand> rest,
                     bool is_signed = true) {
  expect(!values.empty(), "it lacks an operand");
  Type *type = reader.value(values[0])->getType();
  return reader.by_component(type, [&](Value *index) {
    SmallVector<Operand> operands;
    for (const Id id : values) {
      Value *whole = reader.value(id, type);
      operands.push_back(
          {as_number(reader, index ? reader.builder.CreateExtractElement(whole, index) : whole), is_signed});
    }
    append_range(operands, rest);
    return reader.call(name, operands, type->getScalarType());
  });
}

Value *combine(Reader &reader, const Instruction &in, const Combination &combination) {
  constexpr const char *modes[] = {"reduce_", "scan_inclusive_", "scan_exclusive_"};
  const bool of_work_group = is_of_work_group(reader, in[0]);
  const std::array value{in[2]};
  if (in[1] == GroupOperationClusteredReduce && !of_work_group)
    return on_components(reader, std::string("sub_group_clustered_reduce_") + combination.name, value,
                         lanes(reader, in.from(3)), combination.is_signed);
  expect(in[1] < std::size(modes), "its operation is not a reduction or a scan");
  // OpenCL C has uniform sub-group functions only for the oldest operations.
  const char *family = of_work_group ? "work_group_" : in.op <= OpGroupSMax ? "sub_group_" : "sub_group_non_uniform_";
  return on_components(reader, std::string(family) + modes[in[1]] + combination.name, value, {}, combination.is_signed);
}

Value *broadcast(Reader &reader, const Instruction &in) {
  const std::array value{in[1]};
  if (!is_of_work_group(reader, in[0]))
    return on_components(reader, "sub_group_broadcast", value, lanes(reader, in.from(2)));
  Value *ids = reader.integers(in[2]);
  const auto *several = dyn_cast<FixedVectorType>(ids->getType());
  SmallVector<Operand> position;
  for (unsigned index = 0; index < (several ? several->getNumElements() : 1); ++index)
    position.push_back(
        {reader.resize(several ? reader.builder.CreateExtractElement(ids, index) : ids, reader.builder.getInt64Ty()),
         false});
  return on_components(reader, "work_group_broadcast", value, position);
}

Value *all_equal(Reader &reader, const Instruction &in) {
  expect_sub_group(reader, in[0]);
  Value *value = reader.value(in[1]), *all = reader.builder.getTrue();
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index) {
    Value *each = as_number(reader, vector ? reader.builder.CreateExtractElement(value, index) : value);
    all = reader.builder.CreateAnd(reader.call("sub_group_non_uniform_all_equal", {{each}}, all->getType()), all);
  }
  return all;
}

Value *count_ballot(Reader &reader, const Instruction &in) {
  constexpr const char *names[] = {"sub_group_ballot_bit_count", "sub_group_ballot_inclusive_scan",
                                   "sub_group_ballot_exclusive_scan"};
  expect(in[1] < std::size(names), "its operation is not a reduction or a scan");
  return reader.call(names[in[1]], {{reader.value(in[2]), false}}, reader.type(in.type));
}

Operand elements(Reader &reader, Id pointer) { return {reader.pointer(pointer), false, reader.pointee_of(pointer)}; }

Value *async_copy(Reader &reader, const Instruction &in) {
  const auto size = [&](Id id) {
    return Operand{reader.resize(reader.integers(id), reader.builder.getInt64Ty()), false};
  };
  SmallVector<Operand> operands{elements(reader, in[1]), elements(reader, in[2]), size(in[3])};
  const bool is_strided = reader.number(in[4]) != 1;
  if (is_strided) operands.push_back(size(in[4]));
  operands.push_back({reader.value(in[5])});
  return reader.call(is_strided ? "async_work_group_strided_copy" : "async_work_group_copy", operands);
}

/// Such as "intel_sub_group_block_read_us4".
std::string block_function(const char *verb, const Type &type) {
  expect(type.isIntOrIntVectorTy(), "blocks are of integers");
  const unsigned bits = type.getScalarSizeInBits();
  const auto *vector = dyn_cast<FixedVectorType>(&type);
  return std::string("intel_sub_group_block_") + verb +
         (bits == 8    ? "_uc"
          : bits == 16 ? "_us"
          : bits == 32 ? ""
                       : "_ul") +
         (vector ? std::to_string(vector->getNumElements()) : "");
}

Result read_intel(Reader &reader, const Instruction &in) {
  const auto block = [&](const Type *type) { return Operand{reader.pointer(in[0]), false, type->getScalarType()}; };
  switch (in.op) {
  case OpSubgroupShuffleINTEL:
    return on_components(reader, "sub_group_shuffle", std::array{in[0]}, lanes(reader, in.from(1)));
  case OpSubgroupShuffleXorINTEL:
    return on_components(reader, "sub_group_shuffle_xor", std::array{in[0]}, lanes(reader, in.from(1)));
  case OpSubgroupShuffleDownINTEL:
    return on_components(reader, "intel_sub_group_shuffle_down", std::array{in[0], in[1]}, lanes(reader, in.from(2)));
  case OpSubgroupShuffleUpINTEL:
    return on_components(reader, "intel_sub_group_shuffle_up", std::array{in[0], in[1]}, lanes(reader, in.from(2)));
  case OpSubgroupBlockReadINTEL:
    return reader.call(block_function("read", *reader.type(in.type)), block(reader.type(in.type)));
  case OpSubgroupBlockWriteINTEL: {
    Value *data = reader.value(in[1]);
    return reader.call(block_function("write", *data->getType()), {block(data->getType()), {data, false}});
  }
  case OpSubgroupImageBlockReadINTEL:
    return reader.call(block_function("read", *reader.type(in.type)), {{reader.value(in[0])}, {reader.value(in[1])}});
  case OpSubgroupImageBlockWriteINTEL: {
    Value *data = reader.value(in[2]);
    return reader.call(block_function("write", *data->getType()),
                       {{reader.value(in[0])}, {reader.value(in[1])}, {data, false}});
  }
  default: return std::nullopt;
  }
}

} // namespace

Result read_group(Reader &reader, const Instruction &in) {
  for (const Combination &combination : combinations)
    if (in.op == combination.uniform || in.op == combination.non_uniform) return combine(reader, in, combination);
  for (const auto &[op, name] : exchanges)
    if (in.op == op)
      return expect_sub_group(reader, in[0]), on_components(reader, name, std::array{in[1]}, lanes(reader, in.from(2)));
  for (const auto &[op, name] : ballots)
    if (in.op == op) {
      expect_sub_group(reader, in[0]);
      SmallVector<Operand> operands = lanes(reader, in.from(2));
      if (in.size() > 1) operands.insert(operands.begin(), {as_number(reader, reader.value(in[1]))});
      return reader.call(name, operands, reader.type(in.type));
    }
  switch (in.op) {
  case OpGroupAll:
  case OpGroupAny:
    return on_components(reader,
                         std::string(is_of_work_group(reader, in[0]) ? "work" : "sub") +
                             (in.op == OpGroupAll ? "_group_all" : "_group_any"),
                         std::array{in[1]}, {});
  case OpGroupBroadcast: return broadcast(reader, in);
  case OpGroupNonUniformAllEqual: return all_equal(reader, in);
  case OpGroupNonUniformBallotBitCount: return count_ballot(reader, in);
  case OpGroupNonUniformRotateKHR:
    expect_sub_group(reader, in[0]);
    return on_components(reader, in.size() > 3 ? "sub_group_clustered_rotate" : "sub_group_rotate", std::array{in[1]},
                         lanes(reader, in.from(2)));
  case OpGroupAsyncCopy: return async_copy(reader, in);
  case OpGroupWaitEvents: return reader.call("wait_group_events", {{reader.as_word(in[1])}, elements(reader, in[2])});
  default: return read_intel(reader, in);
  }
}

} // namespace runnel::spirv
