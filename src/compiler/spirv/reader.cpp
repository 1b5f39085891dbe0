#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {

Reader::Reader(const Module &source, llvm::Module &module)
    : source(source), module(module), builder(module.getContext()) {
  for (const Instruction &each : source.instructions()) {
    if (each.id) expect(definitions_.emplace(each.id, &each).second, "%{} is defined twice", each.id);
    if (each.op == spv::OpName) names_[each[0]] = each.text(1);
    if (each.op == spv::OpDecorate && each.size() >= 2) decorations_.emplace(each[0], each);
    if (each.op != spv::OpGroupDecorate) continue;
    constexpr size_t most_in_a_group = 64;
    const auto shared = to_vector(make_second_range(make_range(decorations_.equal_range(each[0]))));
    expect(shared.size() <= most_in_a_group, "OpGroupDecorate: the group has over {} decorations", most_in_a_group);
    for (const Id target : each.from(1))
      for (const Instruction &decoration : shared) decorations_.emplace(target, decoration);
  }
}

Reader::~Reader() {
  for (const auto &[id, stand_in] : stand_ins_) stand_in->replaceAllUsesWith(PoisonValue::get(stand_in->getType()));
}

const Instruction *Reader::find_definition(Id id) const {
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? nullptr : found->second;
}

const Instruction &Reader::definition(Id id) const {
  const Instruction *found = find_definition(id);
  expect(found, "%{} is not defined", id);
  return *found;
}

SmallVector<Instruction, 1> Reader::decorations(Id id, spv::Decoration which) const {
  SmallVector<Instruction, 1> found;
  for (const auto &[target, each] : make_range(decorations_.equal_range(id)))
    if (each[1] == static_cast<uint32_t>(which)) found.push_back({each.op, 0, 0, each.from(2)});
  return found;
}

std::optional<Instruction> Reader::decoration(Id id, spv::Decoration which) const {
  const SmallVector<Instruction, 1> found = decorations(id, which);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::string Reader::name_of(Id id) const { return names_.contains(id) ? names_.at(id) : ""; }

Type *Reader::type(Id id) const {
  const auto found = types_.find(id);
  expect(found != types_.end(), "%{} is not a type that has been defined", id);
  return found->second;
}

Type *Reader::pointee(Id pointer_type) const {
  const Instruction &pointer = definition(pointer_type);
  expect(pointer.op == spv::OpTypePointer, "%{} is not a pointer type", pointer_type);
  Type *target = type(pointer[1]);
  return target->isVoidTy() ? Type::getInt8Ty(module.getContext()) : target;
}

Constant *Reader::constant(Id id) const {
  Constant *found = find_constant(id);
  expect(found, "%{} is not a constant that has been defined", id);
  return found;
}

std::optional<uint64_t> Reader::number(Id id) const {
  const auto *integer = dyn_cast_or_null<ConstantInt>(find_constant(id));
  return integer ? std::optional(integer->getZExtValue()) : std::nullopt;
}

Value *Reader::value(Id id) {
  if (Value *found = find_local(id); found && !isa<BasicBlock>(found)) return found;
  if (!function_ || constants_.contains(id)) {
    expect(!isa<Function>(constant(id)), "pointers to functions are not supported");
    return constant(id);
  }
  const Instruction &defined = definition(id);
  if (defined.op == spv::OpConstantSampler) return make_sampler(*this, defined);
  if (Value *current = read_builtin_variable(*this, id)) {
    AllocaInst *copy = new_variable(current->getType());
    builder.CreateStore(current, copy);
    return builder.CreateAddrSpaceCast(copy, type(defined.type));
  }
  expect(defined.type && type(defined.type)->isSized(), "%{} is not a value", id);
  std::unique_ptr<Argument> &stand_in = stand_ins_[id];
  if (!stand_in) stand_in = std::make_unique<Argument>(type(defined.type));
  return stand_in.get();
}

Value *Reader::value(Id id, const Type *type) {
  Value *found = value(id);
  expect(found->getType() == type, "%{} has the wrong type", id);
  return found;
}

static Value *of_kind(Value *value, Id id, bool (Type::*is_kind)() const, const char *kind) {
  expect((value->getType()->*is_kind)(), "%{} is not {}", id, kind);
  return value;
}

Value *Reader::integers(Id id) {
  return of_kind(value(id), id, &Type::isIntOrIntVectorTy, "of integer or Boolean type");
}
Value *Reader::reals(Id id) { return of_kind(value(id), id, &Type::isFPOrFPVectorTy, "of floating-point type"); }
Value *Reader::pointer(Id id) { return of_kind(value(id), id, &Type::isPointerTy, "a pointer"); }
Value *Reader::vector(Id id) { return of_kind(value(id), id, &Type::isVectorTy, "a vector"); }

void Reader::define(Id id, Value *value) {
  const Instruction &defined = definition(id);
  expect(defined.op == spv::OpFunction || value->getType() == type(defined.type),
         "its result type does not fit its operands");
  if (!function_) return void(constants_[id] = llvm::cast<Constant>(value));
  if (value->getType()->isVoidTy()) return;
  locals_[id] = value;
  if (const auto waiting = stand_ins_.find(id); waiting != stand_ins_.end()) {
    expect(waiting->second.get() != value, "it is defined by itself");
    waiting->second->replaceAllUsesWith(value);
    stand_ins_.erase(waiting);
  }
}

void Reader::begin_function(Function &function) {
  function_ = &function;
  builder.ClearInsertionPoint();
}

BasicBlock *Reader::block(Id label) {
  expect(definition(label).op == spv::OpLabel, "%{} is not a label", label);
  WeakTrackingVH &made = locals_[label];
  if (!made) made = BasicBlock::Create(module.getContext(), "", function_);
  return llvm::cast<BasicBlock>(made);
}

AllocaInst *Reader::new_variable(Type *type) {
  expect(type->isSized(), "a variable's type has no size");
  BasicBlock &entry = function_->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

void Reader::end_function() {
  if (!stand_ins_.empty()) expect(false, "%{} is not defined in this function", stand_ins_.begin()->first);
  function_ = nullptr;
  locals_.clear();
}

Value *Reader::call(Function &callee, ArrayRef<Value *> arguments) {
  const auto types = to_vector(map_range(arguments, [](const Value *argument) { return argument->getType(); }));
  const ArrayRef<Type *> wanted = callee.getFunctionType()->params();
  expect(callee.isVarArg() ? ArrayRef(types).take_front(wanted.size()) == wanted : ArrayRef(types) == wanted,
         "the arguments do not fit the function '{}'", callee.getName().str());
  CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  call->setAttributes(callee.getAttributes().removeFnAttributes(module.getContext()));
  return call;
}

Value *Reader::call(StringRef builtin, ArrayRef<Operand> operands, Type *result) {
  Function *callee = declare_builtin(module, builtin, operands);
  expect(callee, "there is no '{}' for these types", builtin.str());
  Value *given = call(*callee, to_vector(map_range(operands, [](const Operand &operand) { return operand.value; })));
  if (!result || !result->isIntOrIntVectorTy() || !given->getType()->isIntOrIntVectorTy()) return given;
  return result->isIntOrIntVectorTy(1) ? builder.CreateIsNotNull(given) : resize(given, result);
}

Value *Reader::cast(llvm::Instruction::CastOps operation, Value *value, Type *type) {
  if (value->getType() == type &&
      (operation == llvm::Instruction::BitCast || operation == llvm::Instruction::AddrSpaceCast))
    return value;
  expect(CastInst::castIsValid(operation, value, type), "the operand cannot be converted to that type");
  return builder.CreateCast(operation, value, type);
}

Value *Reader::resize(Value *integers, Type *type, bool is_signed) {
  if (integers->getType() == type) return integers;
  const bool narrows = integers->getType()->getScalarSizeInBits() > type->getScalarSizeInBits();
  return cast(narrows     ? llvm::Instruction::Trunc
              : is_signed ? llvm::Instruction::SExt
                          : llvm::Instruction::ZExt,
              integers, type);
}

Value *Reader::by_component(Type *type, function_ref<Value *(Value *)> component) {
  const auto *vector = dyn_cast<FixedVectorType>(type);
  if (!vector) return component(nullptr);
  Value *result = Constant::getNullValue(type);
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    Value *each = component(builder.getInt32(index));
    expect(each->getType() == vector->getElementType(), "a component has the wrong type");
    result = builder.CreateInsertElement(result, each, index);
  }
  return result;
}

Value *read_operation(Reader &reader, const Instruction &instruction) {
  for (const auto read :
       {read_memory, read_arithmetic, read_conversion, read_composite, read_atomic, read_group, read_image})
    if (const Result result = read(reader, instruction)) return *result;
  fail(CL_OUT_OF_RESOURCES, "this instruction is not supported here");
}

} // namespace runnel::spirv
