#pragma once

#include "capture/record/hooks.h"

#include <bit>
#include <span>

namespace runnel::capture::record {

/// An argument or the result of an extension's function, all of which are integers and pointers.
using Word = void *;
/// Every such function takes no more than this. The caller clears the stack in the C calling convention, so a function
/// can be passed more arguments than it has.
using Words = std::array<Word, 16>;

/// A call of the program's, on its way to the driver's function.
struct ExtensionCall {
  void *function;
  const Words &words;

  /// Makes it as it came.
  [[clang::no_sanitize("function")]] Word pass_on() const {
    return std::apply([&](auto... each) { return reinterpret_cast<Word (*)(decltype(each)...)>(function)(each...); },
                      words);
  }
  cl_int status() const { return as<cl_int>(pass_on()); }
  /// The same, with another value for one argument.
  cl_int status_with(size_t index, Word value) const {
    Words changed = words;
    changed[index] = value;
    return ExtensionCall{function, changed}.status();
  }

  template <class T> static T as(Word word) {
    if constexpr (std::is_pointer_v<T>)
      return static_cast<T>(word);
    else
      return static_cast<T>(reinterpret_cast<uintptr_t>(word));
  }
};

/// Stands in for an extension's function that the recorder understands.
using Follower = Word (*)(const ExtensionCall &);

/// Of a function that takes the call and then its parameters, as far as it needs them.
template <auto function> struct FollowerOf;
template <class Result, class... Parameters, Result (*function)(const ExtensionCall &, Parameters...)>
struct FollowerOf<function> {
  template <size_t... index> static Result unpack(const ExtensionCall &call, std::index_sequence<index...>) {
    return function(call, ExtensionCall::as<Parameters>(call.words[index])...);
  }
  static Word follow(const ExtensionCall &call) {
    constexpr std::index_sequence_for<Parameters...> all;
    if constexpr (std::is_pointer_v<Result>)
      return unpack(call, all);
    else
      return std::bit_cast<Word>(intptr_t{unpack(call, all)});
  }
};
template <auto function> constexpr Follower follower = FollowerOf<function>::follow;

/// Null for a name that is not the extension's.
Follower follower_of_unified_memory(std::string_view name);
Follower follower_of_command_buffer(std::string_view name);

} // namespace runnel::capture::record
