// Numbers are LEB128. Text, lists and structs start with their length. A struct may end early, which leaves the rest
// of its fields zero, or go on with fields that this version does not know.
#pragma once

#include "capture/format/records.h"
#include "support/error.h"

#include <cstring>
#include <limits>
#include <string_view>

namespace runnel::capture {

/// The code of errors that no OpenCL call gave.
constexpr cl_int bad_input = CL_INVALID_VALUE;

template <class T>
concept Number = std::is_unsigned_v<T> || std::is_enum_v<T>;

class Encoder {
public:
  template <class... Values> void operator()(const Values &...values) { (put(values), ...); }
  std::string_view bytes() const { return {buffer_.data(), used_}; }
  void clear() { used_ = 0; }

private:
  static constexpr size_t longest_number = 10;

  char *room_for(size_t size) {
    if (buffer_.size() - used_ < size) [[unlikely]]
      buffer_.resize(used_ + size + used_ / 2 + 256);
    return buffer_.data() + used_;
  }
  static char *write_number(char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = static_cast<char>(value | 0x80);
    *at++ = static_cast<char>(value);
    return at;
  }

  template <Number T> void put(T value) {
    char *const start = room_for(longest_number);
    used_ += write_number(start, static_cast<uint64_t>(value)) - start;
  }
  void put(const Triple &values) {
    char *const start = room_for(3 * longest_number);
    used_ += write_number(write_number(write_number(start, values[0]), values[1]), values[2]) - start;
  }
  void put(const std::string &text) {
    put(text.size());
    if (!text.empty()) std::memcpy(room_for(text.size()), text.data(), text.size());
    used_ += text.size();
  }
  template <class T> void put(const std::vector<T> &list) {
    put(list.size());
    for (const T &item : list) put(item);
  }
  template <class T>
    requires std::is_class_v<T>
  void put(const T &value) {
    put(0U);
    const size_t start = used_;
    const_cast<T &>(value).fields(*this);
    set_length(start);
  }
  /// One byte was kept for it before `start`, which is nearly always enough.
  void set_length(size_t start) {
    const size_t length = used_ - start;
    buffer_[start - 1] = static_cast<char>(length);
    if (length < 0x80) return;
    char digits[longest_number];
    const size_t count = write_number(digits, length) - digits;
    room_for(count);
    std::memmove(&buffer_[start + count - 1], &buffer_[start], length);
    std::memcpy(&buffer_[start - 1], digits, count);
    used_ += count - 1;
  }

  std::string buffer_;
  size_t used_ = 0;
};

class Decoder {
public:
  /// Lists may take `list_budget` bytes of memory in all.
  Decoder(std::string_view bytes, size_t list_budget) : rest_(bytes), budget_(list_budget) {}

  template <class... Values> void operator()(Values &...values) { ((rest_.empty() ? void() : get(values)), ...); }
  std::string_view rest() const { return rest_; }
  size_t budget() const { return budget_; }

  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<uint8_t>(take(1)[0]);
      require(shift < 63 || byte <= 1, bad_input, "a number has more than 64 bits");
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }
  template <Number T> void get(T &value) {
    const uint64_t stored = number();
    if constexpr (std::is_enum_v<T>)
      require(stored <= static_cast<uint64_t>(T::Last), bad_input, "a field has the unknown kind {}", stored);
    else
      require(stored <= std::numeric_limits<T>::max(), bad_input, "{} is too large for its field", stored);
    value = static_cast<T>(stored);
  }
  void get(Triple &values) {
    for (uint64_t &value : values) get(value);
  }
  void get(std::string &text) { text = take(number()); }
  template <class T> void get(std::vector<T> &list) {
    const uint64_t count = number();
    require(count <= rest_.size() && count <= budget_ / sizeof(T), bad_input, "a list of {} items is too long", count);
    budget_ -= count * sizeof(T);
    list.resize(count);
    for (T &item : list) get(item);
  }
  template <class T>
    requires std::is_class_v<T>
  void get(T &value) {
    const std::string_view body = take(number()), after = rest_;
    rest_ = body;
    value.fields(*this);
    rest_ = after;
  }

private:
  std::string_view take(uint64_t size) {
    require(size <= rest_.size(), bad_input, "a field runs past the end of its record");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
  size_t budget_;
};

/// A record's stored type.
template <class T, size_t index = 0> constexpr uint64_t type_number() {
  if constexpr (std::is_same_v<T, std::variant_alternative_t<index, Record>>)
    return index + 1;
  else
    return type_number<T, index + 1>();
}

} // namespace runnel::capture
