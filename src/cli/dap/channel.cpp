#include "channel.h"

#include "support/error.h"

#include <unistd.h>

#include <charconv>

namespace runnel::cli::dap {
namespace {

constexpr std::string_view length_field = "Content-Length: ", end_of_header = "\r\n\r\n";
constexpr size_t longest_header = 4096;
constexpr const char *complaint =
    "what came is not a message of the Debug Adapter Protocol. --dap is for an editor to use";

} // namespace

bool Channel::fill() {
  char block[1 << 16];
  const ssize_t count = TEMP_FAILURE_RETRY(read(input_, block, sizeof block));
  if (count > 0) received_.append(block, count);
  return count > 0;
}

std::optional<Json> Channel::take() {
  const std::string_view header = std::string_view(received_).substr(0, received_.find(end_of_header));
  require(header.size() <= longest_header && (header.find('\n') == header.npos || header.starts_with("Content-")),
          CL_INVALID_VALUE, complaint);
  if (header.size() == received_.size()) return std::nullopt;
  const size_t field = header.find(length_field), start = header.size() + end_of_header.size();
  size_t length = 0;
  require(field != header.npos &&
              std::from_chars(header.begin() + field + length_field.size(), header.end(), length).ec == std::errc(),
          CL_INVALID_VALUE, complaint);
  if (received_.size() - start < length) return std::nullopt;
  Json message = Json::parse(received_.substr(start, length), nullptr, false);
  require(message.is_object(), CL_INVALID_VALUE, complaint);
  received_.erase(0, start + length);
  return message;
}

void Channel::send(const Json &message) const {
  const std::string body = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string bytes = fmt::format("{}{}{}{}", length_field, body.size(), end_of_header, body);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(output_, rest.data(), rest.size()));
    if (count < 0) return;
    rest.remove_prefix(count);
  }
}

} // namespace runnel::cli::dap
