#pragma once

#include "call.h"

namespace brook::detail {

/// The OpenCL kernel that wraps a Brook+ kernel's function for one kind of call, and its arguments for this call.
///
/// One piece of code describes both, by calling the members below. That code is first run without writing any text,
/// and must make all its choices through `choose`. It is run again, for the text, only if the choices are new.
class EntryPoint {
public:
  using Range = std::array<size_t, 3>;
  struct Geometry {
    unsigned dimensions;
    Range items;
    /// Or zeros, to leave it to the driver.
    Range group = {};
  };

  /// Needs the device's `launching` to be held.
  static Event launch(const Call &call, const Geometry &geometry, const std::function<void(EntryPoint &)> &describe);
  /// Groups that suit a GPU, with the items rounded up to them, so that the code must test its ids.
  static Geometry tiled(unsigned dimensions, Range items);

  template <class Choice> Choice choose(Choice choice) {
    const int number = static_cast<int>(choice);
    key_.append(reinterpret_cast<const char *>(&number), sizeof number);
    return choice;
  }

  /// Empty while no text is being written.
  template <class... Args> std::string text(fmt::format_string<Args...> format, Args &&...args) const {
    return writes_text_ ? fmt::format(format, std::forward<Args>(args)...) : std::string();
  }
  template <class... Args> void write(fmt::format_string<Args...> format, Args &&...args) {
    body_ += text(format, std::forward<Args>(args)...);
  }

  // Each of these adds a parameter to the entry point, and returns its name.
  std::string integer(int value);
  std::string buffer(const Parameter &parameter, cl_mem memory, bool is_written);

  /// The address of a view's first element.
  std::string start_of(const Binding &binding);
  /// The arguments of the kernel's function for a Constant, Gather, Scatter or Shared. Extents that equal `known`'s
  /// are written as `known_names`, so that the compiler can drop clamps of the instance's own position.
  std::string pass(const Binding &binding, const Coordinates &known = {},
                   std::span<const std::string> known_names = {});

private:
  struct Value {
    const void *address;
    size_t size;
    /// Holds the value if there is no address.
    union {
      int integer;
      cl_mem memory;
    } own;
  };

  explicit EntryPoint(bool writes_text) : writes_text_(writes_text) {}
  std::string pass_array(const Binding &binding, const Coordinates &known, std::span<const std::string> known_names);
  std::string source(const Kernel &kernel) const;

  bool writes_text_;
  std::string key_, parameters_, body_;
  std::vector<Value> values_;
};

} // namespace brook::detail
