#pragma once

#include <optional>
#include <string>

namespace runnel::capture {

/// What `runnel record` asks of the layer, through a variable that is private to the two.
struct RecordRequest {
  /// After which launches to keep all the memory that they could write.
  enum class Results : char { None = 'n', First = 'f', All = 'a' };
  std::string path;
  Results results = Results::First;
  /// Leave the driver's version as it is, so that a program finds binaries that it cached while it was not recorded.
  bool use_binary_caches = false;

  void put_in_environment() const;
  static std::optional<RecordRequest> from_environment();
};

} // namespace runnel::capture
