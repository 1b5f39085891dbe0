// Writes one element past the end of a buffer.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main() {
  const char *source = "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }";
  const size_t count = 17;
  cl_device_id device;
  if (clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) return 1;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "fill", nullptr);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, 16 * sizeof(cl_int), nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
  clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
  return clFinish(queue) != CL_SUCCESS;
}
