#pragma once

#include <CL/cl.h>

#include <array>
#include <iterator>
#include <string_view>
#include <type_traits>

namespace runnel::api {

/// The last three parameters of a clGet*Info function. Each answer names its type: `reply.value<cl_uint>(3)`.
class InfoReply {
public:
  InfoReply(size_t capacity, void *destination, size_t *size_ret)
      : capacity_(capacity), destination_(destination), size_ret_(size_ret) {}

  template <class T> void value(std::type_identity_t<T> answer) const { list<T>(std::array<T, 1>{answer}); }
  template <class T, class Range> void list(const Range &answers) const {
    static_assert(std::is_same_v<const T *, decltype(std::data(answers))> ||
                  std::is_same_v<T *, decltype(std::data(answers))>);
    bytes(static_cast<const void *>(std::data(answers)), std::size(answers) * sizeof(T));
  }
  void text(std::string_view answer) const;
  void nothing() const { bytes(nullptr, 0); }
  /// Checks that `size` bytes fit and reports that size. Returns where they go, or null if they are not wanted.
  void *reserve(size_t size) const;

private:
  void bytes(const void *data, size_t size) const;

  size_t capacity_;
  void *destination_;
  size_t *size_ret_;
};

[[noreturn]] void unknown_query(cl_uint name);

} // namespace runnel::api
