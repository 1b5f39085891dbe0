#include "devices/cpu/spells.h"

namespace runnel::cpu {

Spells::Pace Spells::run_while(const PreparedLaunch &code, const std::function<bool(uint64_t)> &goes_on) {
  constexpr uint64_t short_step = 500'000;
  const uint64_t start = host_time();
  uint64_t stepped_at = start, units = 0;
  const auto take_step = [&] {
    const Claims::Run taken{left_->first, std::min(left_->count, step_)};
    *left_ = {taken.first + taken.count, left_->count - taken.count};
    units += taken.count;
    return taken;
  };
  code.run(take_step(), [&]() -> std::optional<Claims::Run> {
    const uint64_t now = host_time();
    if (now - std::exchange(stepped_at, now) < short_step && left_->count) step_ *= 4;
    const bool is_wanted = goes_on(now - start);
    if (!left_->count) left_ = claims_.next();
    return left_ && is_wanted ? std::optional(take_step()) : std::nullopt;
  });
  return {host_time() - start, units};
}

uint64_t Spells::finish_on(const PreparedLaunch &code) {
  return code.run(*std::exchange(left_, std::nullopt), [&] { return claims_.next(); });
}

void Spells::change_over(const PreparedLaunch &old_code, Pace so_far, const PreparedLaunch &new_code) {
  constexpr uint64_t turn = 4'000'000;
  constexpr double much_slower = 1.5;
  // A turn may have met groups with more work, so the new code gets others, ever more seldom.
  for (uint64_t pause = 4; !is_over(); pause *= 2) {
    const Pace tried = run_while(new_code, [](uint64_t nanoseconds) { return nanoseconds < turn; });
    if (is_over()) return;
    if (tried.per_unit() < much_slower * so_far.per_unit())
      finish_on(new_code);
    else
      so_far = run_while(old_code, [&](uint64_t nanoseconds) { return nanoseconds < pause * tried.nanoseconds; });
  }
}

} // namespace runnel::cpu
