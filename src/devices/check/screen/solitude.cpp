#include "devices/check/screen/solitude.h"

#include "devices/check/host/pending.h"
#include "runtime/threads.h"

namespace runnel::check {
namespace {

struct Flag {
  std::atomic<bool> is_taken{false};
};

std::atomic<bool> &is_taken() { return per_process<Flag>().is_taken; }

} // namespace

// A command counts as running before it looks at the flag, so one of the two is sure to see the other.
Solitude::Solitude() : is_held_(!is_taken().exchange(true)) {
  if (per_process<PendingCommands>().running_count() > 1) give_up();
}

void Solitude::give_up() {
  if (!std::exchange(is_held_, false)) return;
  is_taken() = false;
  is_taken().notify_all();
}

bool Solitude::is_anothers() { return is_taken(); }

void Solitude::wait_for_its_end() { is_taken().wait(true); }

} // namespace runnel::check
