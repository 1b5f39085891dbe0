#pragma once

#include "runtime/kernel.h"
#include "runtime/queue.h"

/// The checks and commands of entry points that a command buffer has its own form of. Each takes the parameters of
/// its clEnqueue or clSetKernel function, and throws that one's errors.
namespace runnel::api {

Copy buffer_copy(const Queue &q, cl_mem source, cl_mem destination, size_t source_offset, size_t destination_offset,
                 size_t size);
Copy rectangle_copy(const Queue &q, cl_mem source, cl_mem destination, const size_t *source_origin,
                    const size_t *destination_origin, const size_t *region, size_t source_row_pitch,
                    size_t source_slice_pitch, size_t destination_row_pitch, size_t destination_slice_pitch);
Fill buffer_fill(const Queue &q, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size);

Copy image_copy(const Queue &q, cl_mem source, cl_mem destination, const size_t *source_origin,
                const size_t *destination_origin, const size_t *region);
Copy image_to_buffer_copy(const Queue &q, cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region,
                          size_t offset);
Copy buffer_to_image_copy(const Queue &q, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
                          const size_t *region);
Fill image_fill(const Queue &q, cl_mem image, const void *colour, const size_t *origin, const size_t *region);

/// A span of system memory, or one that lies within a block of the context's.
Place svm_span(const Queue &queue, const void *pointer, size_t size);
Copy svm_copy(const Queue &queue, void *destination, const void *source, size_t size);
Fill svm_fill(const Queue &queue, void *pointer, const void *pattern, size_t pattern_size, size_t size);

/// Still without a local size. A null global size gives an empty range.
NDRange checked_range(cl_uint dimensions, const size_t *offset, const size_t *global);
/// What the application gives or the kernel requires, or zeros.
Size3 checked_local_size(const Kernel &kernel, const Device &device, const NDRange &range, const size_t *given);
/// A Marker if the range is empty.
Command kernel_launch(const Device &device, const Kernel &kernel, const NDRange &range, const size_t *local);

void set_argument(Kernel &kernel, cl_uint index, size_t size, const void *value);
void set_pointer_argument(Kernel &kernel, cl_uint index, const void *pointer);
void set_exec_info(Kernel &kernel, cl_kernel_exec_info name, size_t size, const void *value);

} // namespace runnel::api
