// What every layer of the ICD loader must answer.
#include <CL/cl_layer.h>

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info, size_t, void *value, size_t *size_out) {
  if (value) *static_cast<cl_layer_api_version *>(value) = CL_LAYER_API_VERSION_100;
  if (size_out) *size_out = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}
