#pragma once

namespace runnel::reduce {

/// Is thrown between two tests.
struct Stopped {};

/// From now on a first SIGINT, SIGTERM or SIGHUP only asks for a stop, and so does the end of `seconds`, unless it is
/// 0.
void catch_requests_to_stop(double seconds);
bool is_asked_to_stop();

} // namespace runnel::reduce
