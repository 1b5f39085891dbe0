#include "api/dispatch.h"

#include "api/guard.h"
#include "devices/check/checker.h"

#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <tuple>

namespace runnel::api {
namespace {

template <size_t size> struct Name {
  constexpr Name(const char (&literal)[size]) { std::copy_n(literal, size, text); }
  char text[size];
};

/// An entry point of a feature that no device has. One that makes an object ends with errcode_ret.
template <Name name, cl_int code, class Result, class... Args> Result CL_API_CALL absent(Args... args) {
  const cl_int status = guard(name.text, [] { fail(code, "Runnel does not have this optional feature"); });
  if constexpr (std::is_pointer_v<Result>) {
    if (cl_int *errcode_ret = std::get<sizeof...(Args) - 1>(std::tuple(args...))) *errcode_ret = status;
    return nullptr;
  } else {
    ((void)args, ...);
    return status;
  }
}

#define PRESENT(function) table.function = function
#define ABSENT(function) (table.function = absent<#function, CL_INVALID_OPERATION>)
// Only Windows gives these slots a type, and only its loader calls them.
#define WINDOWS_ONLY(function)                                                                                         \
  (table.function = reinterpret_cast<void *>(absent<#function, CL_INVALID_OPERATION, cl_int>))

void add_core(cl_icd_dispatch &table) {
  PRESENT(clGetPlatformIDs);
  PRESENT(clGetPlatformInfo);
  PRESENT(clGetDeviceIDs);
  PRESENT(clGetDeviceInfo);
  PRESENT(clCreateContext);
  PRESENT(clCreateContextFromType);
  PRESENT(clRetainContext);
  PRESENT(clReleaseContext);
  PRESENT(clGetContextInfo);
  PRESENT(clCreateCommandQueue);
  PRESENT(clRetainCommandQueue);
  PRESENT(clReleaseCommandQueue);
  PRESENT(clGetCommandQueueInfo);
  PRESENT(clCreateBuffer);
  PRESENT(clRetainMemObject);
  PRESENT(clReleaseMemObject);
  PRESENT(clGetMemObjectInfo);
  PRESENT(clCreateProgramWithSource);
  PRESENT(clCreateProgramWithBinary);
  PRESENT(clRetainProgram);
  PRESENT(clReleaseProgram);
  PRESENT(clBuildProgram);
  PRESENT(clUnloadCompiler);
  PRESENT(clGetProgramInfo);
  PRESENT(clGetProgramBuildInfo);
  PRESENT(clCreateKernel);
  PRESENT(clCreateKernelsInProgram);
  PRESENT(clRetainKernel);
  PRESENT(clReleaseKernel);
  PRESENT(clSetKernelArg);
  PRESENT(clGetKernelInfo);
  PRESENT(clGetKernelWorkGroupInfo);
  PRESENT(clWaitForEvents);
  PRESENT(clGetEventInfo);
  PRESENT(clRetainEvent);
  PRESENT(clReleaseEvent);
  PRESENT(clGetEventProfilingInfo);
  PRESENT(clFlush);
  PRESENT(clFinish);
  PRESENT(clEnqueueReadBuffer);
  PRESENT(clEnqueueWriteBuffer);
  PRESENT(clEnqueueCopyBuffer);
  PRESENT(clEnqueueMapBuffer);
  PRESENT(clEnqueueUnmapMemObject);
  PRESENT(clEnqueueNDRangeKernel);
  PRESENT(clEnqueueTask);
  PRESENT(clEnqueueNativeKernel);
  PRESENT(clEnqueueMarker);
  PRESENT(clEnqueueWaitForEvents);
  PRESENT(clEnqueueBarrier);
  PRESENT(clGetExtensionFunctionAddress);
  PRESENT(clSetEventCallback);
  PRESENT(clCreateSubBuffer);
  PRESENT(clSetMemObjectDestructorCallback);
  PRESENT(clCreateUserEvent);
  PRESENT(clSetUserEventStatus);
  PRESENT(clEnqueueReadBufferRect);
  PRESENT(clEnqueueWriteBufferRect);
  PRESENT(clEnqueueCopyBufferRect);
  PRESENT(clCreateSubDevices);
  PRESENT(clRetainDevice);
  PRESENT(clReleaseDevice);
  PRESENT(clCreateProgramWithBuiltInKernels);
  PRESENT(clCompileProgram);
  PRESENT(clLinkProgram);
  PRESENT(clUnloadPlatformCompiler);
  PRESENT(clGetKernelArgInfo);
  PRESENT(clEnqueueFillBuffer);
  PRESENT(clEnqueueMigrateMemObjects);
  PRESENT(clEnqueueMarkerWithWaitList);
  PRESENT(clEnqueueBarrierWithWaitList);
  PRESENT(clGetExtensionFunctionAddressForPlatform);
  PRESENT(clCreateCommandQueueWithProperties);
  PRESENT(clSVMAlloc);
  PRESENT(clSVMFree);
  PRESENT(clEnqueueSVMFree);
  PRESENT(clEnqueueSVMMemcpy);
  PRESENT(clEnqueueSVMMemFill);
  PRESENT(clEnqueueSVMMap);
  PRESENT(clEnqueueSVMUnmap);
  PRESENT(clSetKernelArgSVMPointer);
  PRESENT(clSetKernelExecInfo);
  PRESENT(clGetKernelSubGroupInfoKHR);
  PRESENT(clCloneKernel);
  PRESENT(clCreateProgramWithIL);
  PRESENT(clSetProgramSpecializationConstant);
  PRESENT(clEnqueueSVMMigrateMem);
  PRESENT(clGetDeviceAndHostTimer);
  PRESENT(clGetHostTimer);
  PRESENT(clGetKernelSubGroupInfo);
  PRESENT(clCreateBufferWithProperties);
  PRESENT(clSetContextDestructorCallback);
}

void add_images(cl_icd_dispatch &table) {
  PRESENT(clCreateImage2D);
  PRESENT(clCreateImage3D);
  PRESENT(clGetSupportedImageFormats);
  PRESENT(clGetImageInfo);
  PRESENT(clCreateSampler);
  PRESENT(clRetainSampler);
  PRESENT(clReleaseSampler);
  PRESENT(clGetSamplerInfo);
  PRESENT(clEnqueueReadImage);
  PRESENT(clEnqueueWriteImage);
  PRESENT(clEnqueueCopyImage);
  PRESENT(clEnqueueCopyImageToBuffer);
  PRESENT(clEnqueueCopyBufferToImage);
  PRESENT(clEnqueueMapImage);
  PRESENT(clCreateImage);
  PRESENT(clEnqueueFillImage);
  PRESENT(clCreateSamplerWithProperties);
  PRESENT(clCreateImageWithProperties);
}

void add_absent_features(cl_icd_dispatch &table) {
  ABSENT(clSetCommandQueueProperty);
  ABSENT(clCreateSubDevicesEXT);
  ABSENT(clRetainDeviceEXT);
  ABSENT(clReleaseDeviceEXT);
  ABSENT(clCreatePipe);
  ABSENT(clSetDefaultDeviceCommandQueue);
  ABSENT(clSetProgramReleaseCallback);
  table.clGetPipeInfo = absent<"clGetPipeInfo", CL_INVALID_MEM_OBJECT>;
  ABSENT(clCreateFromGLBuffer);
  ABSENT(clCreateFromGLTexture2D);
  ABSENT(clCreateFromGLTexture3D);
  ABSENT(clCreateFromGLRenderbuffer);
  ABSENT(clGetGLObjectInfo);
  ABSENT(clGetGLTextureInfo);
  ABSENT(clEnqueueAcquireGLObjects);
  ABSENT(clEnqueueReleaseGLObjects);
  ABSENT(clGetGLContextInfoKHR);
  ABSENT(clCreateEventFromGLsyncKHR);
  ABSENT(clCreateFromGLTexture);
  ABSENT(clCreateFromEGLImageKHR);
  ABSENT(clEnqueueAcquireEGLObjectsKHR);
  ABSENT(clEnqueueReleaseEGLObjectsKHR);
  ABSENT(clCreateEventFromEGLSyncKHR);
  WINDOWS_ONLY(clGetDeviceIDsFromD3D10KHR);
  WINDOWS_ONLY(clCreateFromD3D10BufferKHR);
  WINDOWS_ONLY(clCreateFromD3D10Texture2DKHR);
  WINDOWS_ONLY(clCreateFromD3D10Texture3DKHR);
  WINDOWS_ONLY(clEnqueueAcquireD3D10ObjectsKHR);
  WINDOWS_ONLY(clEnqueueReleaseD3D10ObjectsKHR);
  WINDOWS_ONLY(clGetDeviceIDsFromD3D11KHR);
  WINDOWS_ONLY(clCreateFromD3D11BufferKHR);
  WINDOWS_ONLY(clCreateFromD3D11Texture2DKHR);
  WINDOWS_ONLY(clCreateFromD3D11Texture3DKHR);
  WINDOWS_ONLY(clCreateFromDX9MediaSurfaceKHR);
  WINDOWS_ONLY(clEnqueueAcquireD3D11ObjectsKHR);
  WINDOWS_ONLY(clEnqueueReleaseD3D11ObjectsKHR);
  WINDOWS_ONLY(clGetDeviceIDsFromDX9MediaAdapterKHR);
  WINDOWS_ONLY(clEnqueueAcquireDX9MediaSurfacesKHR);
  WINDOWS_ONLY(clEnqueueReleaseDX9MediaSurfacesKHR);
}

} // namespace

const void *dispatch_table() {
  // Headers from before OpenCL 3.1 lack its one entry, which follows the last of 3.0.
  constexpr size_t newest = offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1;
  static const auto filled = [] {
    check::start();
    cl_icd_dispatch table{};
    add_core(table);
    add_images(table);
    add_absent_features(table);
    std::array<void *, newest + 1> entries{};
    std::memcpy(static_cast<void *>(entries.data()), &table, newest * sizeof(void *));
    entries[newest] = reinterpret_cast<void *>(clGetKernelSuggestedLocalWorkSizeKHR);
    return entries;
  }();
  return &filled;
}

} // namespace runnel::api
