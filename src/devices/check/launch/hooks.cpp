#include "devices/check/checked_kernel.h"
#include "devices/check/launch/checked_launch.h"
#include "devices/check/screen/screened_launch.h"

namespace runnel::check {
namespace {

/// A member function as a plain one, out of which no exception may come: nothing unwinds through a kernel.
template <auto member> struct Hook;
template <class Result, class... Parameters, Result (CheckedLaunch::*member)(Parameters...)> struct Hook<member> {
  static Result call(CheckedLaunch *launch, Parameters... arguments) noexcept {
    try {
      return (launch->*member)(arguments...);
    } catch (const std::exception &) {
      launch->stop_checking_races();
      if constexpr (std::is_pointer_v<Result>) return launch->objects().records().data();
      return Result();
    }
  }
};

} // namespace

void *hook_named(std::string_view name) {
  if (!name.starts_with(hook_prefix)) return nullptr;
  name.remove_prefix(hook_prefix.size());
  if (name == "suspect") return reinterpret_cast<void *>(&ScreenedLaunch::suspect);
  if (name == "tallies") return reinterpret_cast<void *>(&ScreenedLaunch::tallies);
#define HOOK(member)                                                                                                   \
  std::pair<std::string_view, void *>(#member, reinterpret_cast<void *>(&Hook<&CheckedLaunch::member>::call))
  const std::array hooks{HOOK(find),   HOOK(fault),     HOOK(texel), HOOK(broken_rule), HOOK(begin),
                         HOOK(end),    HOOK(read),      HOOK(write), HOOK(atomic),      HOOK(undefined),
                         HOOK(arrive), HOOK(sub_group), HOOK(fence), HOOK(copy),        HOOK(wait)};
#undef HOOK
  for (const auto &[known, address] : hooks)
    if (known == name) return address;
  return nullptr;
}

} // namespace runnel::check
