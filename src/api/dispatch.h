#pragma once

namespace runnel::api {

/// The table that the ICD loader calls through.
const void *dispatch_table();

} // namespace runnel::api
