#include "capture/record/request.h"

#include <cstdlib>

namespace runnel::capture {
namespace {
constexpr const char *variable = "_RUNNEL_RECORD_REQUEST";
}

void RecordRequest::put_in_environment() const {
  setenv(variable, (std::string{static_cast<char>(results), use_binary_caches ? '1' : '0'} + path).c_str(), 1);
}

std::optional<RecordRequest> RecordRequest::from_environment() {
  const char *value = secure_getenv(variable);
  if (!value || std::string_view(value).size() < 3) return std::nullopt;
  return RecordRequest{value + 2, static_cast<Results>(value[0]), value[1] == '1'};
}

} // namespace runnel::capture
