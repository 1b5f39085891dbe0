#include "reduce/reduction.h"

#include "reduce/stop.h"
#include "support/text.h"

namespace runnel::reduce {
namespace {

constexpr double saving_share = 0.1;
/// Between two lines of progress: after a gain, and with none.
constexpr double busy_seconds = 2, idle_seconds = 20;

Hash128 identity_of(Snapshot &snapshot) {
  snapshot.program.id = 0;
  Encoder encoder;
  encoder(snapshot);
  return hash128(encoder.bytes());
}

void stop_if_asked() {
  if (is_asked_to_stop()) throw Stopped{};
}

} // namespace

Reduction::Reduction(Referee &referee, Case original, Save saver)
    : referee_(referee), save_(std::move(saver)), best_(std::move(original)), earlier_{best_} {
  save();
}

void Reduction::save() {
  const Stopwatch stopwatch;
  save_(best_, tests());
  saving_seconds_ = stopwatch.seconds();
  since_saved_ = {};
  is_saved_ = true;
}

void Reduction::show_progress() {
  if (since_shown_.seconds() < (is_shown_ ? idle_seconds : busy_seconds)) return;
  fmt::print("{:5.0f} s, {}: {}\n", since_start_.seconds(), counted(tests(), "test"), size_of(best_.snapshot));
  std::fflush(stdout);
  since_shown_ = {};
  is_shown_ = true;
}

void Reduction::adopt(Case smaller) {
  if (2 * line_count(best_.snapshot) <= line_count(earlier_.back().snapshot)) earlier_.push_back(std::move(best_));
  best_ = std::move(smaller);
  ++gains_;
  is_saved_ = is_shown_ = false;
}

bool Reduction::attempt(Snapshot snapshot) {
  stop_if_asked();
  if (!tried_.insert(identity_of(snapshot)).second) return false;
  std::optional<Case> smaller = referee_.test(std::move(snapshot), best_);
  // A terminal's signal reaches the drivers' processes too, whose answers then mean nothing.
  stop_if_asked();
  if (smaller) adopt(std::move(*smaller));
  if (!is_saved_ && saving_seconds_ <= saving_share * since_saved_.seconds()) save();
  show_progress();
  return smaller.has_value();
}

bool Reduction::confirm() {
  for (bool is_smallest = true;; is_smallest = false) {
    std::optional<Case> again = referee_.test_again(best_);
    stop_if_asked();
    if (again) best_ = std::move(*again);
    if (again || earlier_.empty()) return again && is_smallest;
    best_ = std::move(earlier_.back());
    earlier_.pop_back();
  }
}

} // namespace runnel::reduce
