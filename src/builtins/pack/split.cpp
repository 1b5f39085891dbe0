#include "pack.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace runnel::builtins {
namespace {

// A module costs about 1.5 KB however little it holds, and each symbol in it adds to the time to open it.
constexpr size_t symbols_per_piece = 24;

/// Copies definitions into a new module, declaring there whatever they refer to.
class PieceBuilder final : llvm::ValueMaterializer {
public:
  explicit PieceBuilder(const llvm::Module &source) : module_("builtins", source.getContext()) {
    module_.setTargetTriple(source.getTargetTriple());
    module_.setDataLayout(source.getDataLayout());
  }

  Piece build(llvm::ArrayRef<const llvm::GlobalObject *> definitions) {
    Piece piece;
    for (const llvm::GlobalObject *definition : definitions) {
      piece.symbols.push_back(definition->getName().str());
      if (const auto *function = llvm::dyn_cast<llvm::Function>(definition))
        copy(*function);
      else
        copy(*llvm::cast<llvm::GlobalVariable>(definition));
    }
    while (!module_.named_metadata_empty()) module_.eraseNamedMetadata(&*module_.named_metadata_begin());
    llvm::SmallVector<char> bytes;
    llvm::BitcodeWriter writer(bytes);
    writer.writeModule(module_);
    writer.writeStrtab();
    piece.bitcode.assign(bytes.begin(), bytes.end());
    return piece;
  }

private:
  template <class T> T *mapped(const T &value) {
    return llvm::cast<T>(llvm::MapValue(&value, map_, llvm::RF_None, nullptr, this));
  }

  void copy(const llvm::GlobalVariable &variable) {
    mapped(variable)->setInitializer(mapped(*variable.getInitializer()));
  }

  void copy(const llvm::Function &function) {
    llvm::Function *twin = mapped(function);
    for (const llvm::Argument &argument : function.args()) map_[&argument] = twin->getArg(argument.getArgNo());
    llvm::SmallVector<llvm::ReturnInst *> returns;
    llvm::CloneFunctionInto(twin, &function, map_, llvm::CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                            nullptr, this);
  }

  llvm::Value *materialize(llvm::Value *value) override {
    constexpr auto external = llvm::GlobalValue::ExternalLinkage;
    if (const auto *function = llvm::dyn_cast<llvm::Function>(value)) {
      auto *twin = llvm::Function::Create(function->getFunctionType(), external, function->getName(), module_);
      twin->copyAttributesFrom(function);
      return twin;
    }
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) {
      auto *twin = new llvm::GlobalVariable(module_, variable->getValueType(), variable->isConstant(), external,
                                            nullptr, variable->getName(), nullptr, llvm::GlobalValue::NotThreadLocal,
                                            variable->getAddressSpace());
      twin->copyAttributesFrom(variable);
      return twin;
    }
    return nullptr;
  }

  llvm::Module module_;
  llvm::ValueToValueMapTy map_;
};

} // namespace

std::vector<Piece> split(const llvm::Module &module) {
  std::vector<const llvm::GlobalObject *> definitions;
  for (const llvm::GlobalObject &symbol : module.global_objects())
    if (!symbol.isDeclaration()) definitions.push_back(&symbol);

  std::vector<Piece> pieces;
  for (size_t first = 0; first < definitions.size(); first += symbols_per_piece)
    pieces.push_back(
        PieceBuilder(module).build(llvm::ArrayRef(definitions).slice(first).take_front(symbols_per_piece)));
  return pieces;
}

} // namespace runnel::builtins
