// The instructions of OpenCL.std, which are OpenCL C's built-ins under much the same names.
#include "compiler/spirv/grammar.h"
#include "compiler/spirv/reader.h"
#include "ir/spir.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

std::string length_suffix(const Type &type) {
  return type.isVectorTy() ? std::to_string(cast<FixedVectorType>(type).getNumElements()) : "";
}

/// vloadn, vstorea_halfn_r and their kin. `in` has only their own operands.
Value *move_vector(Reader &reader, StringRef name, const Instruction &in) {
  const bool stores = name.starts_with("vstore"), rounds = name.consume_back("_r");
  name.consume_back("n");
  SmallVector<Operand> operands;
  if (stores) operands.push_back({reader.value(in[0])});
  Type *data = stores ? operands[0].value->getType() : reader.type(in.type);
  operands.push_back({reader.resize(reader.integers(in[stores]), reader.builder.getInt64Ty()), false});
  operands.push_back({reader.pointer(in[stores + 1]), true,
                      name.ends_with("half") ? reader.builder.getHalfTy() : data->getScalarType()});
  // The aligned forms differ from the others only for vectors.
  if (!data->isVectorTy()) name = stores ? "vstore_half" : "vload_half";
  return reader.call(name.str() + length_suffix(*data) + (rounds ? rounding_suffix(in[3]) : ""), operands);
}

Value *print(Reader &reader, const Instruction &in) {
  Type *text = reader.builder.getPtrTy(spir::Constant);
  SmallVector<Value *> arguments{reader.cast(llvm::Instruction::AddrSpaceCast, reader.pointer(in[0]), text)};
  for (const Id id : in.from(1)) arguments.push_back(reader.value(id));
  auto *signature = FunctionType::get(reader.builder.getInt32Ty(), text, true);
  auto *printf = dyn_cast<Function>(reader.module.getOrInsertFunction("printf", signature).getCallee());
  expect(printf && printf->isDeclaration(), "the module defines 'printf' itself");
  printf->setCallingConv(CallingConv::SPIR_FUNC);
  return reader.call(*printf, arguments);
}

} // namespace

Value *read_extended(Reader &reader, const Instruction &instruction) {
  StringRef name = extended_instruction_name(instruction[1]);
  expect(!name.empty(), "OpenCL.std has no instruction {}", instruction[1]);
  const Instruction in{instruction.op, instruction.type, instruction.id, instruction.from(2)};
  if (name == "prefetch") return nullptr;
  if (name == "printf") return print(reader, in);
  if (name.starts_with("vload") || name.starts_with("vstore")) return move_vector(reader, name, in);

  const bool is_signed = !name.consume_front("u_");
  name.consume_front("s_");
  if (name.consume_back("_common") || name == "fclamp") name = name.drop_front();
  SmallVector<Operand> operands;
  for (const Id id : in.operands) {
    Value *value = reader.value(id);
    operands.push_back({value, is_signed, value->getType()->isPointerTy() ? reader.pointee_of(id) : nullptr});
  }
  // Producers pass on OpenCL C's forms with a scalar for a vector, some of which the library has only as vectors.
  const auto *vector = dyn_cast<FixedVectorType>(reader.type(in.type));
  if (vector && !declare_builtin(reader.module, name, operands))
    for (Operand &operand : operands)
      if (operand.value->getType()->isIntegerTy() || operand.value->getType()->isFloatingPointTy())
        operand.value = reader.builder.CreateVectorSplat(vector->getNumElements(), operand.value);
  return reader.call(name, operands);
}

} // namespace runnel::spirv
