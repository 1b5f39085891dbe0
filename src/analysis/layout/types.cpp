#include "analysis/layout/types.h"

#include "analysis/source_file.h"
#include "support/error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;
using namespace llvm::dwarf;

namespace runnel::analysis {
namespace {

DWARFDie type_of(DWARFDie entry) { return entry.getAttributeValueAsReferencedDie(DW_AT_type); }
std::string name_of(DWARFDie entry) { return entry ? toStringRef(entry.find(DW_AT_name)).str() : ""; }
uint64_t number(DWARFDie entry, dwarf::Attribute which) { return toUnsigned(entry.find(which), 0); }

bool is_record(DWARFDie entry) {
  return entry && is_contained({DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type}, entry.getTag());
}

class Reader {
public:
  void collect(DWARFDie scope) {
    for (const DWARFDie entry : scope.children()) {
      const DWARFDie record = entry.getTag() == DW_TAG_typedef ? type_of(entry) : entry;
      if (is_record(record) && !record.find(DW_AT_declaration) && !name_of(entry).empty()) {
        std::vector<std::string> &names = record_for(record).names;
        names.insert(entry == record ? names.end() : names.begin(), name_of(entry));
      }
      collect(entry);
    }
  }

  std::vector<Record> records() const {
    const auto found = make_second_range(records_);
    return {found.begin(), found.end()};
  }

private:
  Record &record_for(DWARFDie entry) {
    Record &record = records_[entry.getOffset()];
    if (record.type) return record;
    const std::string file = entry.getDeclFile(DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath);
    return record = {{}, full_path({}, file), static_cast<unsigned>(entry.getDeclLine()), read(entry)};
  }

  std::shared_ptr<const Type> read(DWARFDie entry) {
    if (!entry) return std::make_shared<Type>();
    if (const auto known = types_.lookup(entry.getOffset())) return known;
    auto type = std::make_shared<const Type>(describe(entry));
    return types_[entry.getOffset()] = std::move(type);
  }

  Type describe(DWARFDie entry) {
    const uint64_t size = number(entry, DW_AT_byte_size);
    if (is_record(entry)) return describe_record(entry);
    switch (entry.getTag()) {
    case DW_TAG_array_type: return describe_array(entry);
    case DW_TAG_base_type: // A host holds a half in an integer.
      return {number(entry, DW_AT_encoding) == DW_ATE_float && size > 2 ? Type::Real : Type::Integer, name_of(entry),
              size};
    case DW_TAG_enumeration_type: return {Type::Integer, "enum " + name_of(entry), size};
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type: return {Type::Integer, pointee_name(type_of(entry)) + " *", sizeof(void *)};
    default: break;
    }
    Type alias = *read(type_of(entry));
    if (entry.getTag() == DW_TAG_typedef) alias.name = name_of(entry);
    return alias;
  }

  /// Without reading it, as it may be the struct that holds the pointer.
  static std::string pointee_name(DWARFDie entry) {
    while (entry && name_of(entry).empty()) entry = type_of(entry);
    return entry ? name_of(entry) : "void";
  }

  Type describe_array(DWARFDie entry) {
    std::shared_ptr<const Type> type = read(type_of(entry));
    const std::string element_name = type->name;
    std::string bounds;
    for (const DWARFDie range : reverse(entry.children())) {
      if (range.getTag() != DW_TAG_subrange_type) continue;
      const auto last = toUnsigned(range.find(DW_AT_upper_bound));
      const uint64_t count = last ? *last + 1 : number(range, DW_AT_count);
      bounds.insert(0, fmt::format("[{}]", count));
      const bool is_vector = entry.find(DW_AT_GNU_vector).has_value();
      const uint64_t size = type->size * (is_vector ? PowerOf2Ceil(count) : count);
      type = std::make_shared<const Type>(is_vector ? Type::Vector : Type::Array, element_name + bounds, size, type,
                                          count);
    }
    return *type;
  }

  Type describe_record(DWARFDie entry) {
    const bool is_union = entry.getTag() == DW_TAG_union_type;
    const std::string name = StringRef((is_union ? "union " : "struct ") + name_of(entry)).rtrim().str();
    Type record{is_union ? Type::Union : Type::Struct, name, number(entry, DW_AT_byte_size)};
    for (const DWARFDie member : entry.children()) {
      if (!is_contained({DW_TAG_member, DW_TAG_inheritance}, member.getTag()) || member.find(DW_AT_declaration))
        continue;
      const uint64_t offset = number(member, DW_AT_data_member_location) + number(member, DW_AT_data_bit_offset) / 8;
      const uint64_t bits = number(member, DW_AT_bit_size);
      record.members.push_back(
          {name_of(member), offset,
           bits ? std::make_shared<Type>(Type::Other, "bit-field", (bits + 7) / 8) : read(type_of(member))});
    }
    return record;
  }

  MapVector<uint64_t, Record> records_;
  DenseMap<uint64_t, std::shared_ptr<const Type>> types_;
};

} // namespace

std::vector<Record> read_records(std::string_view object) {
  auto file = object::ObjectFile::createELFObjectFile({object, "types"});
  if (!file) fail(CL_INVALID_VALUE, "the compiler's output cannot be read: {}", toString(file.takeError()));
  const std::unique_ptr<DWARFContext> context = DWARFContext::create(**file);
  Reader reader;
  for (const auto &unit : context->compile_units()) reader.collect(unit->getUnitDIE(false));
  return reader.records();
}

} // namespace runnel::analysis
