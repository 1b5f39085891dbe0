#include "brook/compiler/types.h"

#include "brook/compiler/lexer.h"

namespace runnel::brcc {
namespace {

constexpr struct {
  std::string_view name;
  unsigned computed_bytes;
} scalar_facts[] = {{"void", 0}, {"char", 1}, {"uchar", 1}, {"short", 2},  {"ushort", 2},
                    {"int", 4},  {"uint", 4}, {"float", 4}, {"double", 8}, {"fixed", 4}};

} // namespace

unsigned Type::scalars() const { return record ? record->scalars : width; }

unsigned Type::most_bytes() const {
  if (!record) return scalar_facts[static_cast<int>(scalar)].computed_bytes * (width == 3 ? 4 : width);
  unsigned bytes = 0;
  for (const Member &member : record->members) bytes += member.type.most_bytes();
  return bytes;
}

std::string Type::name() const {
  if (record) return std::string(record->name);
  return std::string(scalar_facts[static_cast<int>(scalar)].name) + (width > 1 ? std::to_string(width) : "");
}

std::optional<Type> builtin_type(std::string_view name) {
  if (name == "void") return Type();
  const bool is_vector = !name.empty() && name.back() >= '2' && name.back() <= '4';
  const unsigned width = is_vector ? name.back() - '0' : 1;
  name.remove_suffix(is_vector);
  for (size_t index = 1; index < std::size(scalar_facts); ++index)
    if (scalar_facts[index].name == name) return Type{static_cast<Scalar>(index), width};
  return std::nullopt;
}

std::optional<Type> TypeTable::find(std::string_view name) const {
  const auto found = names.find(name);
  return found != names.end() ? found->second : builtin_type(name);
}

bool is_host_keyword(std::string_view name) {
  return is_among(name,
                  " alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class compl "
                  "concept const_cast consteval constexpr constinit co_await co_return co_yield decltype delete "
                  "dynamic_cast explicit export false friend mutable namespace new noexcept not not_eq nullptr "
                  "operator or or_eq private protected public reinterpret_cast requires static_assert static_cast "
                  "template this thread_local throw true try typeid typename typeof using virtual wchar_t xor "
                  "xor_eq ");
}

} // namespace runnel::brcc
