#include "devices/cpu/spells.h"

#include "support/log.h"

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

Spells::Pace Spells::finish_on_faster(const PreparedLaunch &holder, Pace so_far, const PreparedLaunch &challenger) {
  // Groups differ in their work, so the turns are short and several. A compile may have slowed the pace so far.
  constexpr uint64_t turn = 4'000'000, rounds = 3;
  constexpr double beyond_doubt = 2, clear_loss = 1.3;
  const auto is_short = [](uint64_t nanoseconds) { return nanoseconds < turn; };
  Pace holders, challengers = run_while(challenger, is_short);
  const bool is_close = challengers.per_unit() * beyond_doubt > so_far.per_unit();
  for (uint64_t round = 0; is_close && round < rounds && !is_over(); ++round) {
    holders += run_while(holder, is_short);
    if (is_over() || challengers.per_unit() > beyond_doubt * holders.per_unit()) break;
    challengers += run_while(challenger, is_short);
  }
  if (is_over()) return challengers;
  if (!holders.units || challengers.per_unit() < clear_loss * holders.per_unit()) {
    challengers += run_while(challenger, [](uint64_t) { return true; });
  } else {
    log("a thread goes back to the older code of kernel {}, which is faster", holder.variant().source().info.name);
    holder.run(*std::exchange(left_, std::nullopt), [&] { return claims_.next(); });
  }
  return challengers;
}

} // namespace runnel::cpu
