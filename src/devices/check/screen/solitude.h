#pragma once

#include "runtime/event.h"

namespace runnel::check {

/// While one is held, its command is the only one that runs. It can then put memory back as it was, and so undo nothing
/// but its own work.
class Solitude {
public:
  /// For a command that has started. It is not held if another one has too.
  Solitude();
  Solitude(const Solitude &) = delete;
  ~Solitude() { give_up(); }

  bool is_held() const { return is_held_; }
  void give_up();

  /// Whether a command that has started must wait before it goes to a device.
  static bool is_anothers();
  static void wait_for_its_end();

private:
  bool is_held_;
};

} // namespace runnel::check
