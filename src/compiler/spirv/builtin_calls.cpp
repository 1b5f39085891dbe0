#include "compiler/spirv/builtin_calls.h"

#include "ir/builtin_linking.h"
#include "protocol/spirv_module.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::spirv {
namespace {

std::string with_length(const std::string &name) { return std::to_string(name.size()) + name; }

std::string image_name(const TargetExtType &image, StringRef before_suffixes = "") {
  const unsigned dimensions = image.getIntParameter(Dimensions);
  std::string name = before_suffixes.str() +
                     (dimensions == spv::DimBuffer ? "image1d_buffer" : "image" + std::to_string(dimensions + 1) + "d");
  if (image.getIntParameter(Arrayed)) name += "_array";
  return image.getIntParameter(Depth) == 1 ? name + "_depth" : name;
}

/// The Itanium scheme, as far as OpenCL C's built-ins need it.
class Mangler {
public:
  std::string mangle(const Operand &operand, bool points_to_const) {
    if (operand.enumeration) return once(with_length(operand.enumeration));
    const Type &type = *operand.value->getType();
    if (!type.isPointerTy()) return plain(type, operand.is_signed, true);
    const unsigned space = type.getPointerAddressSpace();
    const std::string qualifiers = (space ? "U3AS" + std::to_string(space) : "") + (points_to_const ? "K" : "");
    const std::string whole = qualifiers + plain(*operand.pointee, operand.is_signed, false);
    if (is_contained(seen_, "P" + whole)) return once("P" + whole);
    const std::string inner = qualifiers + plain(*operand.pointee, operand.is_signed, true);
    // Clang counts the private space as a qualifier, though it writes none.
    seen_.insert(seen_.end(), {"Q" + whole, "P" + whole});
    return "P" + inner;
  }

private:
  /// A type that has come before is named by its number.
  std::string once(const std::string &name) {
    const size_t index = find(seen_, name) - seen_.begin();
    if (index == seen_.size()) return seen_.emplace_back(name);
    return index ? "S" + std::to_string(index - 1) + "_" : "S_";
  }

  std::string plain(const Type &type, bool is_signed, bool substitutes) {
    std::string name;
    if (const auto *vector = dyn_cast<FixedVectorType>(&type)) {
      name = "Dv" + std::to_string(vector->getNumElements()) + "_" + plain(*vector->getElementType(), is_signed, false);
    } else if (is_image(type)) {
      const unsigned access = cast<TargetExtType>(type).getIntParameter(Access);
      name = with_length(image_name(cast<TargetExtType>(type), "ocl_") + (access == 0   ? "_ro"
                                                                          : access == 1 ? "_wo"
                                                                                        : "_rw"));
    } else if (type.isTargetExtTy()) {
      name = type.getTargetExtName() == "spirv.Sampler" ? "11ocl_sampler" : "9ocl_event";
    } else if (type.isIntegerTy()) {
      return {(is_signed ? "bbbcsil" : "bbbhtjm")[Log2_32(type.getIntegerBitWidth())]};
    } else {
      return type.isHalfTy() ? "Dh" : type.isFloatTy() ? "f" : type.isDoubleTy() ? "d" : type.isVoidTy() ? "v" : "?";
    }
    return substitutes ? once(name) : name;
  }

  std::vector<std::string> seen_;
};

} // namespace

bool is_image(const Type &type) { return type.isTargetExtTy() && type.getTargetExtName() == "spirv.Image"; }

std::string opencl_type_name(const Type &type, bool is_signed) {
  if (const auto *vector = dyn_cast<FixedVectorType>(&type))
    return opencl_type_name(*vector->getElementType(), is_signed) + std::to_string(vector->getNumElements());
  if (is_image(type)) return image_name(cast<TargetExtType>(type)) + "_t";
  if (type.isTargetExtTy()) return type.getTargetExtName() == "spirv.Sampler" ? "sampler_t" : "event_t";
  if (type.isIntegerTy(1)) return "bool";
  if (!type.isIntegerTy())
    return type.isHalfTy() ? "half" : type.isFloatTy() ? "float" : type.isDoubleTy() ? "double" : "";
  constexpr const char *names[] = {"char", "short", "int", "long"};
  return std::string(is_signed ? "" : "u") + names[Log2_32(type.getIntegerBitWidth() / 8)];
}

Function *declare_builtin(llvm::Module &module, StringRef name, ArrayRef<Operand> operands) {
  constexpr size_t most_operands = 6;
  if (operands.size() > most_operands) return nullptr;
  const auto types = to_vector(map_range(operands, [](const Operand &operand) { return operand.value->getType(); }));
  // A bit for each operand: whether to take the other signedness, and whether it points to const.
  unsigned integers = 0, pointers = 0;
  for (const auto [index, operand] : enumerate(operands)) {
    if (types[index]->isPointerTy() && !operand.pointee) return nullptr;
    integers |= unsigned{(types[index]->isPointerTy() ? operand.pointee : types[index])->isIntOrIntVectorTy()} << index;
    pointers |= unsigned{types[index]->isPointerTy()} << index;
  }
  for (unsigned flipped = 0; flipped <= integers; ++flipped)
    for (unsigned constants = 0; constants <= pointers; ++constants) {
      if (flipped & ~integers || constants & ~pointers) continue;
      Mangler mangler;
      std::string symbol = "_Z" + with_length(name.str()) + (operands.empty() ? "v" : "");
      for (auto [index, operand] : enumerate(to_vector(operands))) {
        operand.is_signed ^= flipped >> index & 1;
        symbol += mangler.mangle(operand, constants >> index & 1);
      }
      if (Function *known = module.getFunction(symbol);
          known && known->isDeclaration() && known->getFunctionType()->params() == ArrayRef(types))
        return known;
      Type *result = ir::builtin_result_type(symbol, module.getContext());
      if (!result) continue;
      if (name.starts_with("async_")) result = types.back(); // The library's events are pointers.
      // A function of the module's own may have the same name.
      if (GlobalValue *other = module.getNamedValue(symbol)) other->setName(symbol + ".own");
      Function *builtin =
          Function::Create(FunctionType::get(result, types, false), GlobalValue::ExternalLinkage, symbol, module);
      builtin->setCallingConv(CallingConv::SPIR_FUNC);
      builtin->setConvergent();
      builtin->setDoesNotThrow();
      return builtin;
    }
  return nullptr;
}

} // namespace runnel::spirv
