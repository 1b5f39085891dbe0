#include "targets/gpu/address_spaces.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

class Renumbering final : ValueMapTypeRemapper, ValueMaterializer {
public:
  Renumbering(Module &module, const Target &target, bool local_is_private)
      : module_(module), target_(target), local_is_private_(local_is_private) {}

  void run() {
    const auto variables = to_vector(make_pointer_range(module_.globals()));
    const auto functions = to_vector(make_pointer_range(module_.functions()));
    for (GlobalVariable *variable : variables) values_[variable] = declare(*variable);
    for (Function *function : functions) values_[function] = declare(*function);
    for (GlobalVariable *variable : variables)
      if (variable->hasInitializer())
        cast<GlobalVariable>(values_[variable])->setInitializer(mapped(variable->getInitializer()));
    for (Function *function : functions) move_body(*function, *cast<Function>(values_[function]));
    values_.clear();
    for (GlobalVariable *variable : variables) variable->setInitializer(nullptr);
    erase(variables);
    erase(functions);
    rename_intrinsics();
  }

private:
  static constexpr RemapFlags flags = RemapFlags(unsigned{RF_NoModuleLevelChanges} | RF_IgnoreMissingLocals);

  unsigned space_for(unsigned space) const {
    if (space == spir::Local && local_is_private_) space = spir::Private;
    return space > spir::Generic ? space : target_.address_space(static_cast<spir::AddressSpace>(space));
  }

  Type *remapType(Type *type) override {
    if (type->isPointerTy()) return PointerType::get(type->getContext(), space_for(type->getPointerAddressSpace()));
    if (Type *known = types_.lookup(type)) return known;
    const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
    return types_[type] = equal(parts, type->subtypes()) ? type : rebuilt(type, parts);
  }

  static Type *rebuilt(Type *type, ArrayRef<Type *> parts) {
    if (auto *record = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, record->isPacked());
    if (auto *vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector);
    if (type->isArrayTy()) return ArrayType::get(parts[0], type->getArrayNumElements());
    return FunctionType::get(parts[0], parts.drop_front(), type->isFunctionVarArg());
  }

  Constant *mapped(Constant *constant) { return MapValue(constant, values_, flags, this, this); }

  /// A cast between spaces that have become one is invalid, and the hardware's casts do not keep a null pointer null.
  Value *materialize(Value *value) override {
    auto *cast = dyn_cast<ConstantExpr>(value);
    if (!cast || cast->getOpcode() != Instruction::AddrSpaceCast) return nullptr;
    Constant *source = mapped(cast->getOperand(0));
    Type *type = remapType(cast->getType());
    return source->isNullValue() ? Constant::getNullValue(type)
                                 : ConstantExpr::getPointerBitCastOrAddrSpaceCast(source, type);
  }

  GlobalVariable *declare(GlobalVariable &old) {
    auto *fresh =
        new GlobalVariable(module_, remapType(old.getValueType()), old.isConstant(), old.getLinkage(), nullptr, "",
                           nullptr, GlobalValue::NotThreadLocal, space_for(old.getAddressSpace()));
    fresh->copyAttributesFrom(&old);
    fresh->takeName(&old);
    return fresh;
  }

  Function *declare(Function &old) {
    // Only a function that is made under its name is known for an intrinsic.
    const std::string name = old.getName().str();
    old.setName("");
    Function *fresh =
        Function::Create(cast<FunctionType>(remapType(old.getFunctionType())), old.getLinkage(), name, module_);
    fresh->copyAttributesFrom(&old);
    fresh->setSubprogram(old.getSubprogram());
    for (const Argument &parameter : old.args())
      for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::StructRet})
        if (const Attribute typed = old.getParamAttribute(parameter.getArgNo(), kind); typed.isValid())
          fresh->addParamAttr(parameter.getArgNo(),
                              Attribute::get(old.getContext(), kind, remapType(typed.getValueAsType())));
    return fresh;
  }

  void move_body(Function &old, Function &fresh) {
    fresh.splice(fresh.end(), &old);
    for (Argument &parameter : old.args()) values_[&parameter] = fresh.getArg(parameter.getArgNo());
    for (Instruction &instruction : instructions(fresh)) {
      const auto *load = dyn_cast<LoadInst>(&instruction);
      if (load && load->isSimple() && load->getPointerAddressSpace() == spir::Constant)
        instruction.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(old.getContext(), {}));
    }
    for (Instruction &instruction : instructions(fresh)) RemapInstruction(&instruction, values_, flags, this, this);
    for (Instruction &instruction : make_early_inc_range(instructions(fresh))) {
      auto *cast = dyn_cast<AddrSpaceCastInst>(&instruction);
      if (cast) keep_null(*cast);
      if (!cast || cast->getSrcAddressSpace() != cast->getDestAddressSpace()) continue;
      cast->replaceAllUsesWith(cast->getPointerOperand());
      cast->eraseFromParent();
    }
  }

  /// The hardware's casts to and from local memory add and subtract the start of a window, even to a null pointer.
  void keep_null(AddrSpaceCastInst &cast) const {
    const unsigned local = target_.address_space(spir::Local);
    if (cast.getSrcAddressSpace() != local && cast.getDestAddressSpace() != local) return;
    IRBuilder<> builder(cast.getNextNode());
    Value *is_null = builder.CreateIsNull(cast.getPointerOperand());
    SelectInst *guard = builder.Insert(SelectInst::Create(is_null, Constant::getNullValue(cast.getType()), &cast));
    cast.replaceUsesWithIf(guard, [&](const Use &use) { return use.getUser() != guard; });
  }

  static void erase(const auto &symbols) {
    for (auto *symbol : symbols) {
      symbol->removeDeadConstantUsers();
      symbol->eraseFromParent();
    }
  }

  /// Their names spell out the spaces of their pointers.
  void rename_intrinsics() {
    for (Function *function : to_vector(make_pointer_range(module_.functions()))) {
      const std::optional<Function *> renamed =
          function->isIntrinsic() ? Intrinsic::remangleIntrinsicFunction(function) : std::nullopt;
      if (!renamed) continue;
      function->replaceAllUsesWith(*renamed);
      function->eraseFromParent();
    }
  }

  Module &module_;
  const Target &target_;
  bool local_is_private_;
  ValueToValueMapTy values_;
  DenseMap<Type *, Type *> types_;
};

} // namespace

void renumber_address_spaces(Module &module, const Target &target, bool local_is_private) {
  Renumbering(module, target, local_is_private).run();
}

void settle_null_tests(Function &function) {
  SmallVector<WeakVH> tests;
  for (Instruction &instruction : instructions(function))
    if (isa<ICmpInst>(instruction) && isa<ConstantPointerNull>(instruction.getOperand(1)))
      tests.emplace_back(&instruction);
  for (Value *value : tests) {
    auto *test = cast_or_null<ICmpInst>(value);
    if (!test || !test->isEquality()) continue;
    SmallVector<const Value *> objects;
    getUnderlyingObjects(test->getOperand(0), objects, nullptr, 0);
    if (all_of(objects, IsaPred<GlobalVariable>))
      replaceAndRecursivelySimplify(test, ConstantInt::get(test->getType(), test->getPredicate() == ICmpInst::ICMP_NE));
  }
}

} // namespace runnel::gpu
