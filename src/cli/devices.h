#pragma once

namespace runnel::cli {

int list_devices();

} // namespace runnel::cli
