#include "compiler/front_end/extension_builtins.h"

#include <clang/AST/ASTContext.h>

namespace runnel::compiler {
namespace {

using clang::QualType;
using llvm::is_contained;
using llvm::StringRef;

class Overloads {
public:
  explicit Overloads(clang::ASTContext &context) : c_(context) {}

  llvm::SmallVector<QualType> of(StringRef name) {
    if (name.consume_front("intel_sub_group_shuffle"))
      add_shuffles(name);
    else if (name.consume_front("intel_sub_group_block_"))
      add_blocks(name);
    return types_;
  }

private:
  void add(QualType result, llvm::ArrayRef<QualType> parameters) {
    const clang::FunctionProtoType::ExtProtoInfo convention(c_.getDefaultCallingConvention(false, false));
    types_.push_back(c_.getFunctionType(result, parameters, convention));
  }
  QualType vector(QualType element, unsigned count) const {
    return count == 1 ? element : c_.getExtVectorType(element, count);
  }

  void add_shuffles(StringRef kind) {
    for (const QualType element : {c_.CharTy, c_.UnsignedCharTy, c_.ShortTy, c_.UnsignedShortTy, c_.IntTy,
                                   c_.UnsignedIntTy, c_.LongTy, c_.UnsignedLongTy, c_.HalfTy, c_.FloatTy, c_.DoubleTy})
      for (const unsigned count : {1, 2, 3, 4, 8, 16}) {
        const QualType data = vector(element, count);
        if (kind.empty() || kind == "_xor") add(data, {data, c_.UnsignedIntTy});
        if (kind == "_up" || kind == "_down") add(data, {data, data, c_.UnsignedIntTy});
      }
  }

  void add_blocks(StringRef rest) {
    const bool reads = rest.consume_front("read");
    if ((!reads && !rest.consume_front("write")) || !is_contained({"", "2", "4", "8"}, rest)) return;
    const QualType data = vector(c_.UnsignedIntTy, rest.empty() ? 1 : rest[0] - '0'), place = vector(c_.IntTy, 2);
    const QualType word = c_.getAddrSpaceQualType(c_.UnsignedIntTy, clang::LangAS::opencl_global);
    reads ? add(data, c_.getPointerType(word.withConst())) : add(c_.VoidTy, {c_.getPointerType(word), data});
    for (const QualType image : {reads ? c_.OCLImage2dROTy : c_.OCLImage2dWOTy, c_.OCLImage2dRWTy})
      reads ? add(data, {image, place}) : add(c_.VoidTy, {image, place, data});
  }

  clang::ASTContext &c_;
  llvm::SmallVector<QualType> types_;
};

} // namespace

bool may_be_extension_builtin(StringRef name) { return name.starts_with("intel_sub_group_"); }

llvm::SmallVector<QualType> extension_overloads(clang::ASTContext &context, StringRef name) {
  return Overloads(context).of(name);
}

} // namespace runnel::compiler
