#pragma once

#include "capture/record/request.h"

#include <vector>

namespace runnel::capture {

/// Runs a command with the recorder in it and in its children, and completes their recordings however they end. Gives
/// the command's status, as a shell would.
int record_command(RecordRequest request, std::vector<std::string> command);

} // namespace runnel::capture
