#pragma once

#include <functional>

namespace runnel {

/// Calls the function soon, in order, on a thread kept for event callbacks. An application's callback therefore never
/// holds up a worker, nor runs inside an unrelated call of a thread that may hold the application's locks.
void notify_later(std::function<void()> call);

} // namespace runnel
