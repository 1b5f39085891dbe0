#include "sampler.h"

#include <cmath>
#include <numbers>

namespace runnel::test {

Exact ValueSampler::between(Exact low, Exact high) { return low + (high - low) * ldexpl(random_(), -64); }

Exact ValueSampler::with_exponent(int low, int high) {
  const Exact magnitude = exp2l(between(low, high));
  return random_() % 2 ? -magnitude : magnitude;
}

Exact ValueSampler::any_real() {
  const int range = type_.max_exponent() + type_.digits();
  switch (random_() % 8) {
  case 0: return with_exponent(-range, type_.max_exponent() + 1);
  case 1: return with_exponent(-type_.digits(), 66);
  case 2: return between(-range, range);
  case 3: return between(-12, 12);
  case 4: return rintl(with_exponent(0, 34)) * std::numbers::pi_v<Exact> / 2;
  case 5: return Exact(random_() % 9) / 2 - 2 + with_exponent(-type_.digits(), -1);
  case 6: return between(0.5, 2);
  default: return between(-1, 1);
  }
}

Exact ValueSampler::any() {
  if (type_.is_real()) return type_.rounded(any_real());
  const auto bits = static_cast<int64_t>(random_());
  return type_.wrapped(bits >> random_() % 64);
}

std::vector<Operands> ValueSampler::operands(size_t random_count) {
  const std::vector<Exact> edges = type_.edge_cases();
  std::vector<Operands> result;
  for (const Exact x : edges)
    for (const Exact y : edges) result.push_back({x, y, edges[random_() % edges.size()]});
  for (size_t i = 0; i < random_count; i++) result.push_back({any(), any(), any()});
  return result;
}

} // namespace runnel::test
