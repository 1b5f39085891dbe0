#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace runnel::analysis {

/// A type as a compiler laid it out.
struct Type {
  enum Kind : uint8_t { Integer, Real, Vector, Array, Struct, Union, Other };
  struct Member {
    std::string name; ///< Empty for an anonymous struct or union, and for a base class.
    uint64_t offset;
    std::shared_ptr<const Type> type;
  };

  Kind kind = Other;
  std::string name; ///< As the source spells it.
  uint64_t size = 0;
  std::shared_ptr<const Type> element; ///< Of a vector or an array.
  uint64_t count = 0;
  std::vector<Member> members;

  bool is_record() const { return kind == Struct || kind == Union; }
};

struct Record {
  std::vector<std::string> names; ///< Its typedefs, then its tag.
  std::string file;               ///< A full path.
  unsigned line = 0;
  std::shared_ptr<const Type> type;
};

/// The named structs and unions in the debug information of an ELF object. Throws Error.
std::vector<Record> read_records(std::string_view object);

} // namespace runnel::analysis
