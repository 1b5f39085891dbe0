#pragma once

#include "compiler/spirv/reader.h"

#include <llvm/IR/DIBuilder.h>

namespace runnel::spirv {

/// Lines, functions and variables, from OpLine and from the instructions of OpenCL.DebugInfo.100 and its NonSemantic
/// successors. Producers differ in these, so whatever makes no sense is left out, and fails nothing.
class DebugInfo {
public:
  explicit DebugInfo(Reader &reader);

  /// Returns whether it was one of those, or any other without meaning.
  bool read(const Instruction &instruction);
  void begin_function(llvm::Function &function, Id id);
  void end_function();
  void finish();

private:
  enum class Dialect : uint8_t { OpenCL, NonSemantic, NonSemantic200 };

  /// One debug instruction. An operand that it lacks is 0.
  struct Record {
    uint32_t kind = 0; ///< DebugInfoNone also stands for what is no record.
    Dialect dialect = Dialect::OpenCL;
    std::span<const uint32_t> operands;

    uint32_t operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  };

  Record record(const Instruction *instruction) const;
  Record record(Id id) const { return record(reader_.find_definition(id)); }
  /// The NonSemantic sets have constants in place of literals.
  uint32_t literal(const Record &record, size_t index) const;
  std::string text(Id string) const;

  llvm::DIFile *file(Id source_or_string);
  llvm::DISubprogram *subprogram(llvm::StringRef name, llvm::DIFile *file, unsigned line);
  llvm::DILocalScope *scope(Id id);
  llvm::DILocation *inlined_at(Id id);
  llvm::DIType *type(Id id);
  llvm::DIType *make_type(const Record &record, Id id);
  llvm::DIType *composite(const Record &record, Id id);
  void declare_variable(const Record &declaration);
  void describe_global(const Record &variable);
  void update_location();

  Reader &reader_;
  llvm::DIBuilder builder_;
  llvm::DICompileUnit *unit_ = nullptr;
  std::map<Id, Dialect> sets_;
  std::map<Id, Id> descriptions_; ///< Of functions.
  llvm::SmallPtrSet<const llvm::DISubprogram *, 8> described_;
  bool has_lines_ = false;
  std::unordered_map<Id, llvm::TrackingMDNodeRef> made_;
  std::vector<Record> declarations_, globals_;

  llvm::Function *function_ = nullptr;
  llvm::DILocalScope *scope_ = nullptr;
  llvm::DILocation *inlined_at_ = nullptr;
  llvm::DIFile *file_ = nullptr;
  unsigned line_ = 0, column_ = 0;
};

} // namespace runnel::spirv
