#include "compiler/spirv/debug_info.h"

#include "support/text.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Path.h>
#include <spirv/unified1/OpenCLDebugInfo100.h>

using namespace llvm;

namespace runnel::spirv {
namespace {

/// The numbers that all the sets share, and then those of the NonSemantic ones.
enum Kind : uint8_t {
  TypeBasic = OpenCLDebugInfo100DebugTypeBasic,
  TypePointer = OpenCLDebugInfo100DebugTypePointer,
  TypeQualifier = OpenCLDebugInfo100DebugTypeQualifier,
  TypeArray = OpenCLDebugInfo100DebugTypeArray,
  TypeVector = OpenCLDebugInfo100DebugTypeVector,
  Typedef = OpenCLDebugInfo100DebugTypedef,
  TypeEnum = OpenCLDebugInfo100DebugTypeEnum,
  TypeComposite = OpenCLDebugInfo100DebugTypeComposite,
  TypeMember = OpenCLDebugInfo100DebugTypeMember,
  TypeTemplate = OpenCLDebugInfo100DebugTypeTemplate,
  Global = OpenCLDebugInfo100DebugGlobalVariable,
  Subprogram = OpenCLDebugInfo100DebugFunction,
  LexicalBlock = OpenCLDebugInfo100DebugLexicalBlock,
  Discriminator = OpenCLDebugInfo100DebugLexicalBlockDiscriminator,
  Scope = OpenCLDebugInfo100DebugScope,
  NoScope = OpenCLDebugInfo100DebugNoScope,
  InlinedAt = OpenCLDebugInfo100DebugInlinedAt,
  LocalVariable = OpenCLDebugInfo100DebugLocalVariable,
  Declare = OpenCLDebugInfo100DebugDeclare,
  Source = OpenCLDebugInfo100DebugSource,
  FunctionDefinition = 101,
  Line = 103,
  NoLine = 104,
  TypeSubrange = 110,
};

unsigned encoding_of(uint32_t encoding) {
  using namespace dwarf;
  constexpr TypeKind encodings[] = {DW_ATE_unsigned, DW_ATE_address,     DW_ATE_boolean,  DW_ATE_float,
                                    DW_ATE_signed,   DW_ATE_signed_char, DW_ATE_unsigned, DW_ATE_unsigned_char};
  return encodings[encoding < std::size(encodings) ? encoding : 0];
}

uint64_t bits_of(const DIType *type) {
  // A name for another type has no size of its own.
  while (isa_and_nonnull<DIDerivedType>(type) && !type->getSizeInBits())
    type = cast<DIDerivedType>(type)->getBaseType();
  return type ? type->getSizeInBits() : 0;
}

} // namespace

DebugInfo::DebugInfo(Reader &reader) : reader_(reader), builder_(reader.module) {
  for (const Instruction &each : reader.source.instructions()) {
    if (each.op == spv::OpExtInstImport) {
      const std::string name = each.text(0);
      if (name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug") sets_[each.id] = Dialect::OpenCL;
      if (name.starts_with("NonSemantic.Shader.DebugInfo."))
        sets_[each.id] = name.ends_with("200") ? Dialect::NonSemantic200 : Dialect::NonSemantic;
    }
    const Record found = record(&each);
    if (found.kind == Subprogram && found.dialect == Dialect::OpenCL) descriptions_[found[9]] = each.id;
    if (found.kind == FunctionDefinition) descriptions_[found[1]] = found[0];
    has_lines_ |= each.op == spv::OpLine || found.kind == Line;
  }
}

DebugInfo::Record DebugInfo::record(const Instruction *instruction) const {
  if (!instruction || instruction->op != spv::OpExtInst || instruction->size() < 2) return {};
  const auto set = sets_.find((*instruction)[0]);
  return set == sets_.end() ? Record{} : Record{(*instruction)[1], set->second, instruction->from(2)};
}

uint32_t DebugInfo::literal(const Record &record, size_t index) const {
  return record.dialect == Dialect::OpenCL ? record[index] : reader_.number(record[index]).value_or(0);
}

std::string DebugInfo::text(Id string) const {
  const Instruction *found = reader_.find_definition(string);
  return found && found->op == spv::OpString ? found->text(0) : "";
}

DIFile *DebugInfo::file(Id source_or_string) {
  const Record source = record(source_or_string);
  const std::string path = text(source.kind == Source ? source[0] : source_or_string);
  return builder_.createFile(path.empty() ? "program.spv" : path, "");
}

DISubprogram *DebugInfo::subprogram(StringRef name, DIFile *file, unsigned line) {
  if (!unit_) unit_ = builder_.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_OpenCL), file, "", true, "", 0);
  return builder_.createFunction(file, demangled(name), "", file, line,
                                 builder_.createSubroutineType(builder_.getOrCreateTypeArray({nullptr})), line,
                                 DINode::FlagPrototyped, DISubprogram::SPFlagDefinition);
}

DILocalScope *DebugInfo::scope(Id id) {
  // The entry is null while it is being made, which ends any cycle.
  if (const auto [known, is_new] = made_.try_emplace(id); !is_new)
    return dyn_cast_or_null<DILocalScope>(known->second.get());
  const Record found = record(id);
  DILocalScope *made = nullptr;
  if (found.kind == Subprogram) made = subprogram(text(found[0]), file(found[2]), literal(found, 3));
  if (found.kind == TypeTemplate) made = scope(found[0]);
  if (found.kind == Discriminator) made = scope(found[2]);
  if (DILocalScope *outer = found.kind == LexicalBlock ? scope(found[3]) : nullptr)
    made = builder_.createLexicalBlock(outer, file(found[0]), literal(found, 1), std::min(literal(found, 2), 0xffffU));
  made_[id].reset(made);
  return made;
}

DILocation *DebugInfo::inlined_at(Id id) {
  const Record found = record(id);
  if (found.kind != InlinedAt) return nullptr;
  if (const auto [known, is_new] = made_.try_emplace(id); !is_new)
    return dyn_cast_or_null<DILocation>(known->second.get());
  const size_t place = found.dialect == Dialect::NonSemantic200 ? 2 : 1; // After a column.
  DILocalScope *caller = scope(found[place]);
  if (!caller) return nullptr;
  DILocation *made =
      DILocation::getDistinct(caller->getContext(), literal(found, 0), 0, caller, inlined_at(found[place + 1]));
  made_[id].reset(made);
  return made;
}

DIType *DebugInfo::type(Id id) {
  const Record found = record(id);
  if (found.kind < TypeBasic || found.kind > TypeTemplate) return nullptr;
  if (const auto [known, is_new] = made_.try_emplace(id); !is_new) return dyn_cast_or_null<DIType>(known->second.get());
  DIType *made = make_type(found, id);
  made_[id].reset(made);
  return made;
}

DIType *DebugInfo::composite(const Record &record, Id id) {
  const unsigned tag =
      literal(record, 1) == OpenCLDebugInfo100Union ? dwarf::DW_TAG_union_type : dwarf::DW_TAG_structure_type;
  DICompositeType *made = MDNode::replaceWithDistinct(TempDICompositeType(
      builder_.createReplaceableCompositeType(tag, text(record[0]), nullptr, file(record[2]), literal(record, 3), 0,
                                              reader_.number(record[7]).value_or(0), 0, DINode::FlagZero)));
  made_[id].reset(made);
  SmallVector<Metadata *> members;
  for (size_t index = 9; index < record.operands.size(); ++index) {
    const Record member = this->record(record[index]);
    const size_t offset = member.dialect == Dialect::OpenCL ? 6 : 5; // After a parent.
    const uint64_t bits = reader_.number(member[offset + 1]).value_or(0);
    if (DIType *kind = member.kind == TypeMember && bits ? type(member[1]) : nullptr)
      members.push_back(builder_.createMemberType(made, text(member[0]), made->getFile(), literal(member, 3), bits, 0,
                                                  reader_.number(member[offset]).value_or(0), DINode::FlagZero, kind));
  }
  builder_.replaceArrays(made, builder_.getOrCreateArray(members));
  return made;
}

DIType *DebugInfo::make_type(const Record &record, Id id) {
  switch (record.kind) {
  case TypeBasic:
    return builder_.createBasicType(text(record[0]), reader_.number(record[1]).value_or(0),
                                    encoding_of(literal(record, 2)));
  case TypePointer: return builder_.createPointerType(type(record[0]), 64);
  case TypeQualifier:
  case TypeTemplate: return type(record[0]);
  case Typedef:
    return builder_.createTypedef(type(record[1]), text(record[0]), file(record[2]), literal(record, 3), nullptr);
  case TypeEnum:
    return builder_.createBasicType(text(record[0]), reader_.number(record[6]).value_or(32), dwarf::DW_ATE_signed);
  case TypeComposite: return composite(record, id);
  case TypeArray:
  case TypeVector: {
    DIType *element = type(record[0]);
    if (!element) return nullptr;
    uint64_t bits = bits_of(element);
    SmallVector<Metadata *> ranges;
    // Khronos's translator follows the counts with as many lower bounds, which are zeros.
    for (size_t index = 1; index < record.operands.size(); ++index) {
      const Record range = this->record(record[index]);
      const uint64_t count = record.kind == TypeVector
                                 ? literal(record, index)
                                 : reader_.number(range.kind == TypeSubrange ? range[2] : record[index]).value_or(0);
      if (!count) continue;
      ranges.push_back(builder_.getOrCreateSubrange(0, static_cast<int32_t>(count)));
      bits *= record.kind == TypeVector && count == 3 ? 4 : count;
    }
    if (record.kind == TypeVector && ranges.size() == 1)
      return builder_.createVectorType(bits, 0, element, builder_.getOrCreateArray(ranges));
    return builder_.createArrayType(bits, 0, element, builder_.getOrCreateArray(ranges));
  }
  default: return nullptr;
  }
}

void DebugInfo::declare_variable(const Record &declaration) {
  const Record variable = record(declaration[0]);
  const Instruction *place = reader_.find_definition(declaration[1]);
  // DPC++ gives each variable its address space, by the three operations that end with this one.
  const Record expression = record(declaration[2]);
  const bool is_plain = expression.operands.empty() || (expression.operands.size() == 3 &&
                                                        literal(record(expression[2]), 0) == OpenCLDebugInfo100Xderef);
  if (variable.kind != LocalVariable || !place || !is_plain) return;
  DILocalScope *owner = scope(variable[5]);
  DIType *kind = type(variable[1]);
  auto *memory = dyn_cast_or_null<AllocaInst>(reader_.find_local(declaration[1]));
  if (!owner || !kind || !memory || owner->getSubprogram() != function_->getSubprogram()) return;
  const unsigned line = literal(variable, 3), argument = literal(variable, 7) & 0xffff;
  DILocalVariable *made =
      argument ? builder_.createParameterVariable(owner, text(variable[0]), argument, file(variable[2]), line, kind)
               : builder_.createAutoVariable(owner, text(variable[0]), file(variable[2]), line, kind);
  builder_.insertDeclare(memory, made, builder_.createExpression(), DILocation::get(made->getContext(), line, 0, owner),
                         std::next(memory->getIterator()));
}

void DebugInfo::describe_global(const Record &variable) {
  const Instruction *place = reader_.find_definition(variable[7]);
  DIType *kind = type(variable[1]);
  if (!place || !kind || place->op != spv::OpVariable || text(variable[0]).empty()) return;
  if (auto *memory = dyn_cast_or_null<GlobalVariable>(reader_.find_constant(variable[7]))) {
    DIScope *owner = scope(variable[5]);
    memory->addDebugInfo(builder_.createGlobalVariableExpression(owner ? owner : unit_, text(variable[0]), "",
                                                                 file(variable[2]), literal(variable, 3), kind, true));
  }
}

void DebugInfo::update_location() {
  DISubprogram *own = function_ ? function_->getSubprogram() : nullptr;
  if (!own) return;
  const DILocalScope *outermost = inlined_at_ ? inlined_at_->getInlinedAtScope() : scope_;
  const bool is_within = scope_ && outermost->getSubprogram() == own;
  DILocalScope *place = is_within ? scope_ : own;
  if (file_ && file_ != place->getFile()) place = builder_.createLexicalBlockFile(place, file_);
  reader_.builder.SetCurrentDebugLocation(
      DILocation::get(own->getContext(), line_, column_, place, is_within ? inlined_at_ : nullptr));
}

bool DebugInfo::read(const Instruction &in) {
  const Record found = record(&in);
  if (in.op == spv::OpLine) {
    std::tie(file_, line_, column_) = std::tuple(file(in[0]), in[1], in[2]);
  } else if (found.kind == Line) {
    std::tie(file_, line_, column_) = std::tuple(file(found[0]), literal(found, 1), literal(found, 3));
  } else if (in.op == spv::OpNoLine || found.kind == NoLine) {
    line_ = column_ = 0;
  } else if (found.kind == Scope || found.kind == NoScope) {
    scope_ = found.kind == Scope ? scope(found[0]) : nullptr;
    inlined_at_ = inlined_at(found[1]);
  } else {
    if (found.kind == Declare && function_) declarations_.push_back(found);
    if (found.kind == Global) globals_.push_back(found);
    if (in.op != spv::OpExtInst) return false;
    const Instruction &set = reader_.definition(in[0]);
    expect(set.op == spv::OpExtInstImport, "%{} is not a set of instructions", in[0]);
    return set.text(0) != "OpenCL.std";
  }
  update_location();
  return true;
}

void DebugInfo::begin_function(Function &function, Id id) {
  function_ = &function;
  scope_ = nullptr;
  inlined_at_ = nullptr;
  auto *own = dyn_cast_or_null<DISubprogram>(descriptions_.contains(id) ? scope(descriptions_[id]) : nullptr);
  if (own && !described_.insert(own).second) own = nullptr;
  // With OpLine alone, each function needs a description for its lines to belong to.
  if (!own && has_lines_ && descriptions_.empty())
    own = subprogram(demangle(function.getName()), file_ ? file_ : file(0), line_);
  function.setSubprogram(own);
  reader_.builder.SetCurrentDebugLocation({});
  update_location();
}

void DebugInfo::end_function() {
  if (function_ && function_->getSubprogram())
    for (const Record &declaration : declarations_) declare_variable(declaration);
  declarations_.clear();
  function_ = nullptr;
  file_ = nullptr;
  line_ = column_ = 0;
  reader_.builder.SetCurrentDebugLocation({});
}

void DebugInfo::finish() {
  if (!unit_) return;
  for (const Record &variable : globals_) describe_global(variable);
  builder_.finalize();
  reader_.module.addModuleFlag(llvm::Module::Max, "Dwarf Version", 4);
  reader_.module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

} // namespace runnel::spirv
