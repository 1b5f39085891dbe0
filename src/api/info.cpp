#include "api/info.h"

#include "support/error.h"

#include <algorithm>

namespace runnel::api {

void *InfoReply::reserve(size_t size) const {
  require(!destination_ || capacity_ >= size, CL_INVALID_VALUE, "the answer takes {} bytes, but there is room for {}",
          size, capacity_);
  if (size_ret_) *size_ret_ = size;
  return destination_;
}

void InfoReply::bytes(const void *data, size_t size) const {
  if (auto *room = static_cast<char *>(reserve(size))) std::copy_n(static_cast<const char *>(data), size, room);
}

void InfoReply::text(std::string_view answer) const {
  if (auto *room = static_cast<char *>(reserve(answer.size() + 1))) *std::ranges::copy(answer, room).out = '\0';
}

void unknown_query(cl_uint name) { fail(CL_INVALID_VALUE, "{:#x} is not a query that this function knows", name); }

} // namespace runnel::api
