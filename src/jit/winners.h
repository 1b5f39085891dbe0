#pragma once

#include "jit/client.h"
#include "jit/disk_cache.h"
#include "protocol/digest.h"

namespace runnel::jit {

/// Processes that have begun on hot code, and ended too soon.
struct FalseStarts {
  unsigned count = 0;
  bool has_waited_in_vain = false; ///< One of them has, so no other does.
};

/// What a kernel's trials have come to, for launches of one kind that fit the facts.
template <class Facts> struct Winner {
  uint64_t kind = 0;
  Facts facts;
  /// Those of the fastest code, which may promise less. Nothing if that is the first code.
  std::optional<Facts> fastest;
  unsigned attempt = 0;       ///< That of the fastest hot code.
  uint64_t untried = 0;       ///< A bit for each attempt that has had no trial.
  FalseStarts false_starts{}; ///< If there are any, there is no winner yet.
  /// How many processes in a row have begun on the next, and ended before its verdict.
  unsigned unfinished_attempts = 0;
};

/// A kernel's latest winners in the disk cache, with the newest first.
template <class Facts> class Winners {
public:
  /// Any request for the kernel's code will do, as long as it is always the same.
  template <class Request> explicit Winners(const Request &request) {
    typename Request::Reply unused;
    key_ = compiler::digest_of("winners" + std::string(compiler::as_text(Exchange(request, unused).key())));
  }

  std::vector<Winner<Facts>> load() const try {
    std::vector<Winner<Facts>> winners;
    if (const std::optional<std::string> bytes = disk_cache::load(key_)) compiler::serial::Reader{*bytes}(winners);
    return winners;
  } catch (const Error &) {
    return {};
  }

  /// Of two processes that do this at once, one may be forgotten, which only costs it another trial.
  void store(const Winner<Facts> &winner) const {
    constexpr size_t most = 8;
    std::vector<Winner<Facts>> winners{winner};
    for (Winner<Facts> &older : load())
      if (winners.size() < most && (older.kind != winner.kind || older.facts != winner.facts))
        winners.push_back(std::move(older));
    compiler::serial::Writer fields;
    fields(winners);
    disk_cache::store(key_, fields.bytes);
  }

private:
  compiler::Digest key_;
};

} // namespace runnel::jit
