#pragma once

#include "capture/format/records.h"

namespace runnel::capture {

struct Member {
  std::string path; ///< Such as ".position.x".
  unsigned dimensions = 0;
};

/// The innermost members of a struct, as a unit's text declares them. Empty for any other type, and for a struct that
/// is not plain. The text is not preprocessed, so only a compiler can confirm them.
std::vector<Member> members_of(const Unit &unit, const std::string &type_name);

} // namespace runnel::capture
