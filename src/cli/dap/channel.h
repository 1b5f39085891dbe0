#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace runnel::cli::dap {

using Json = nlohmann::json;

/// One side of a conversation in the Debug Adapter Protocol's framing. It owns neither descriptor.
class Channel {
public:
  Channel(int input, int output) : input_(input), output_(output) {}

  int input() const { return input_; }
  /// Waits for more bytes. Is false at their end.
  bool fill();
  /// The next message that has arrived whole. Throws Error for what is not one.
  std::optional<Json> take();
  /// A side that has gone is noticed by `fill`.
  void send(const Json &message) const;

private:
  int input_, output_;
  std::string received_;
};

} // namespace runnel::cli::dap
