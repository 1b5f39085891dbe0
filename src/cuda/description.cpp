#include "cuda/ptx_target.h"
#include "runtime/device_info.h"

namespace runnel::cuda {

compiler::Dialect dialect() {
  DeviceInfo info;
  add_capabilities(info);
  info.extensions.push_back({CL_MAKE_VERSION(1, 0, 0), "cl_nv_device_attribute_query"});
  info.inline_assembly = true;
  return dialect_of(info);
}

} // namespace runnel::cuda
