#pragma once

#include "protocol/analysis.h"

namespace runnel::analysis {

/// A part of a .clangd file, by which clangd reads kernels as our compiler does. The request's file is the header
/// that declares the built-ins.
std::string clangd_settings(const Request &request);

} // namespace runnel::analysis
