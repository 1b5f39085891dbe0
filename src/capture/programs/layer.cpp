// The recorder, as a layer of the ICD loader. That reaches programs that link the loader, load it at run time or bring
// their own, and leaves the driver's handles as they are.
#include "capture/record/hooks.h"

#include <CL/cl_layer.h>
#include <dlfcn.h>

using namespace runnel::capture;

namespace {

cl_icd_dispatch &table = record::own;
constexpr cl_uint table_entries = sizeof table / sizeof(void *);

/// Once only. A second loader in the process leads to the same drivers as the first.
void start(cl_uint entries, const cl_icd_dispatch &target) {
  const auto request = RecordRequest::from_environment();
  if (!request) return;
  std::memcpy(&record::next, &target, std::min(entries, table_entries) * sizeof(void *));
  record::Recorder::start(*request);
  record::hook_queues_and_events(table);
  record::hook_memory(table);
  record::hook_transfers(table);
  record::hook_programs(table);
  record::hook_kernels(table);
  record::hook_extensions(table);
}

/// The recorder calls through the first loader's table for good, even if the program closes that loader.
void keep_loaded(const void *address) {
  if (Dl_info library{}; dladdr(address, &library)) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

cl_int initialise(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                  const cl_icd_dispatch **table_out, const void *loader) try {
  if (!target || !entries_out || !table_out) return CL_INVALID_VALUE;
  keep_loaded(loader);
  static std::once_flag started;
  std::call_once(started, start, entries, *target);
  *entries_out = std::min(entries, table_entries);
  *table_out = &table;
  return CL_SUCCESS;
} catch (const std::exception &) {
  return CL_OUT_OF_HOST_MEMORY;
}

} // namespace

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, &version, sizeof version);
  if (size_out) *size_out = sizeof version;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                                                  const cl_icd_dispatch **table_out) {
  return initialise(entries, target, entries_out, table_out, __builtin_return_address(0));
}

// Version 1.0.1 of cl_loader_layers, without which Khronos's loader passes over a layer.
extern "C" {

[[gnu::visibility("default")]] cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch *target,
                                                                cl_uint *entries_out, const cl_icd_dispatch **table_out,
                                                                const cl_properties *properties) {
  if (properties && *properties) return CL_INVALID_PROPERTY;
  return initialise(entries, target, entries_out, table_out, __builtin_return_address(0));
}

/// Every record is safe once it is written, and another loader may still be calling, so nothing ends here.
[[gnu::visibility("default")]] cl_int clDeinitLayer() { return CL_SUCCESS; }

} // extern "C"
