// Makes a faulty driver of Runnel, in a process that loads it under a name with "faulty" in it. That driver is called
// Faulty, lists no cl_khr_fp16 and groups of 256, and builds with -DFAULTY, and with -DFAULTY_OPTIMISER unless told not
// to optimise. With "hasty" in the name too, it loses a launch that has 100 unfinished before it. Under any name, it
// has some functions and properties of extensions. FAULTY_OPTIONS can plant a miscompile in the faulty driver,
// and with "brittle" in the name its compiler crashes on popcount.
#include <CL/cl_layer.h>

#include <cstdlib>
#include <cstring>
#include <string>

namespace {

cl_icd_dispatch table, next;
constexpr size_t largest_group = 256;
bool hasty = false, brittle = false;
unsigned queued = 0;

cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *size_out) {
  const cl_int status = next.clGetPlatformInfo(platform, name, size, value, size_out);
  if (status == CL_SUCCESS && name == CL_PLATFORM_NAME && value) std::memcpy(value, "Faulty", sizeof "Runnel");
  return status;
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_out) {
  const cl_int status = next.clGetDeviceInfo(device, name, size, value, size_out);
  if (status == CL_SUCCESS && name == CL_DEVICE_EXTENSIONS && value)
    if (char *const half = std::strstr(static_cast<char *>(value), "cl_khr_fp16")) *half = ' ';
  if (status == CL_SUCCESS && name == CL_DEVICE_MAX_WORK_GROUP_SIZE && value)
    *static_cast<size_t *>(value) = largest_group;
  return status;
}

cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
             void (*notify)(cl_program, void *), void *data) {
  char source[1 << 16] = "";
  next.clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, nullptr);
  if (std::strstr(source, brittle ? "popcount(" : "fatal to Faulty")) std::abort();
  std::string all = std::string(options ? options : "") + " -DFAULTY -D__FAULTY_VENDOR__";
  if (all.find("-cl-opt-disable") == std::string::npos) all += " -DFAULTY_OPTIMISER";
  if (const char *planted = std::getenv("FAULTY_OPTIONS")) all.append(" ").append(planted);
  return next.clBuildProgram(program, count, devices, all.c_str(), notify, data);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
              const size_t *local, cl_uint count, const cl_event *waits, cl_event *event) {
  if (local && local[0] > largest_group) return CL_INVALID_WORK_GROUP_SIZE;
  if (hasty && ++queued == 101) return next.clEnqueueMarkerWithWaitList(queue, count, waits, event);
  return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

/// As with cl_khr_external_memory, a buffer with properties starts with somebody else's bytes: all 41.
cl_mem import(cl_context context, const cl_mem_properties *, cl_mem_flags, size_t size, void *, cl_int *status) {
  return next.clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, std::string(size, 41).data(), status);
}

cl_mem create_for_nvidia(cl_context context, cl_mem_flags flags, cl_bitfield, size_t size, void *host, cl_int *status) {
  return next.clCreateBuffer(context, flags, size, host, status);
}

void *look_up(cl_platform_id platform, const char *name) {
  const std::pair<std::string_view, void *> functions[] = {
      {"clCreateBufferNV", reinterpret_cast<void *>(create_for_nvidia)},
      {"clCreateBufferVENDOR", reinterpret_cast<void *>(next.clCreateBuffer)},
      {"clEnqueueCopyVENDOR", reinterpret_cast<void *>(next.clEnqueueCopyBuffer)},
      {"clSetKernelArgVENDOR", reinterpret_cast<void *>(next.clSetKernelArg)}};
  for (const auto &[known, function] : functions)
    if (known == name) return function;
  return next.clGetExtensionFunctionAddressForPlatform(platform, name);
}

cl_int finish(cl_command_queue queue) {
  queued = 0;
  return next.clFinish(queue);
}

} // namespace

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *entries_out,
                                                  const cl_icd_dispatch **table_out) {
  const char *const driver = std::getenv("OCL_ICD_VENDORS");
  next = *target;
  table.clCreateBufferWithProperties = import;
  table.clGetExtensionFunctionAddressForPlatform = look_up;
  if (driver && std::strstr(driver, "faulty")) {
    table.clGetPlatformInfo = platform_info;
    table.clGetDeviceInfo = device_info;
    table.clBuildProgram = build;
    hasty = std::strstr(driver, "hasty");
    brittle = std::strstr(driver, "brittle");
    table.clEnqueueNDRangeKernel = launch;
    table.clFinish = finish;
  }
  *entries_out = entries;
  *table_out = &table;
  return CL_SUCCESS;
}
