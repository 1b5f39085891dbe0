#include "fixture.h"

#include <array>
#include <cstring>
#include <random>
#include <set>

namespace runnel::test {
namespace {

using Triple = std::array<size_t, 3>;
using Bytes = std::vector<unsigned char>;

Bytes random_bytes(size_t count, unsigned seed) {
  Bytes bytes(count);
  std::minstd_rand random(seed);
  for (unsigned char &byte : bytes) byte = random() >> 8;
  return bytes;
}

/// A box within a buffer, and the model of what a rectangular transfer touches.
struct Box {
  Triple origin;
  size_t row_pitch;
  size_t slice_pitch;

  std::vector<size_t> offsets(const Triple &region) const {
    std::vector<size_t> all;
    for (size_t z = 0; z < region[2]; ++z)
      for (size_t y = 0; y < region[1]; ++y)
        for (size_t x = 0; x < region[0]; ++x)
          all.push_back((origin[2] + z) * slice_pitch + (origin[1] + y) * row_pitch + origin[0] + x);
    return all;
  }
};

struct Buffers : ApiTest {
  Memory sub_buffer(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags = 0) const {
    const cl_buffer_region region{origin, size};
    return Memory(create(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }
  cl_int sub_buffer_error(cl_mem parent, size_t origin, size_t size, cl_mem_flags flags = 0) const {
    const cl_buffer_region region{origin, size};
    return creation_error(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }
  cl_int copy_box(cl_mem from, const Box &a, cl_mem to, const Box &b, const Triple &region) const {
    return clEnqueueCopyBufferRect(queue, from, to, a.origin.data(), b.origin.data(), region.data(), a.row_pitch,
                                   a.slice_pitch, b.row_pitch, b.slice_pitch, 0, nullptr, nullptr);
  }
  void *map(cl_mem memory, cl_map_flags flags, size_t offset, size_t size) const {
    return create(clEnqueueMapBuffer, queue, memory, CL_TRUE, flags, offset, size, 0, nullptr, nullptr);
  }
  cl_int unmap(cl_mem memory, void *pointer) const {
    return clEnqueueUnmapMemObject(queue, memory, pointer, 0, nullptr, nullptr);
  }
};

using Svm = ApiTest;

TEST_F(Buffers, CreationChecksFlagsSizeAndPointer) {
  int value = 0;
  const auto error = [&](cl_mem_flags flags, size_t size, void *pointer) {
    return creation_error(clCreateBuffer, context, flags, size, pointer);
  };
  EXPECT_EQ(error(0, 0, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(error(0, 4, &value), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error(CL_MEM_COPY_HOST_PTR, 4, nullptr), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(error(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, &value), CL_INVALID_VALUE);
  EXPECT_EQ(error(cl_mem_flags{1} << 40, 4, nullptr), CL_INVALID_VALUE);
}

TEST_F(Buffers, TransfersCheckTheirRangeWithoutOverflow) {
  const Memory memory = zeros<char>(16);
  char bytes[16];
  EXPECT_EQ(clEnqueueReadBuffer(queue, memory, CL_TRUE, SIZE_MAX, 2, bytes, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 1, 16, bytes, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 16, nullptr, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue, memory, bytes, 3, 0, 15, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueFillBuffer(queue, memory, bytes, 4, 2, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(copy_box(memory, {{0, 0, SIZE_MAX / 4 + 1}, 2, 4}, zeros<char>(16), {}, {2, 2, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(copy_box(memory, {{}, 1, 0}, zeros<char>(16), {}, {2, 2, 1}), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueReadBuffer(Session().queue, memory, CL_TRUE, 0, 1, bytes, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
}

TEST_F(Buffers, HostAccessFlagsAreEnforced) {
  char byte = 0;
  const Memory write_only = buffer_of_bytes(1, nullptr, CL_MEM_HOST_WRITE_ONLY);
  const Memory read_only = buffer_of_bytes(1, nullptr, CL_MEM_HOST_READ_ONLY);
  EXPECT_EQ(clEnqueueReadBuffer(queue, write_only, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(clEnqueueWriteBuffer(queue, read_only, CL_TRUE, 0, 1, &byte, 0, nullptr, nullptr), CL_INVALID_OPERATION);
  EXPECT_EQ(creation_error(clEnqueueMapBuffer, queue, read_only, CL_TRUE, CL_MAP_WRITE, 0, 1, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, read_only, CL_MEM_MAP_COUNT), 0U);
}

TEST_F(Buffers, CopiesOfEverySizeTouchOnlyTheirRange) {
  for (const size_t size : {1, 4097, 300001, 3 << 20}) {
    const Bytes source = random_bytes(size + 5, size);
    const Memory from = zeros<char>(size + 5), to = zeros<char>(size + 10);
    CHECK_CL(clEnqueueWriteBuffer(queue, from, CL_FALSE, 0, source.size(), source.data(), 0, nullptr, nullptr));
    CHECK_CL(clEnqueueCopyBuffer(queue, from, to, 5, 3, size, 0, nullptr, nullptr));
    Bytes expected(size + 10);
    std::copy_n(source.begin() + 5, size, expected.begin() + 3);
    EXPECT_TRUE(read<unsigned char>(to) == expected) << size;
  }
}

TEST_F(Buffers, FillsRepeatEveryPatternSize) {
  for (size_t period = 1; period <= 128; period *= 2) {
    for (const size_t size : {period, period * 37, 400000 / period * period}) {
      const Bytes pattern = random_bytes(period, period);
      const Memory memory = zeros<char>(size + 2 * period);
      CHECK_CL(clEnqueueFillBuffer(queue, memory, pattern.data(), period, period, size, 0, nullptr, nullptr));
      Bytes expected(size + 2 * period);
      for (size_t i = 0; i < size; ++i) expected[period + i] = pattern[i % period];
      EXPECT_TRUE(read<unsigned char>(memory) == expected) << period << " into " << size;
    }
  }
}

TEST_F(Buffers, RectanglesMatchAModel) {
  const Box a{{3, 1, 2}, 310, 310 * 70}, b{{1, 2, 0}, 305, 305 * 65};
  const Bytes source = random_bytes(a.slice_pitch * 24, 1);
  for (const Triple region : {Triple{1, 1, 1}, Triple{7, 5, 3}, Triple{301, 61, 21}}) {
    Bytes expected(b.slice_pitch * 22), on_host = expected;
    const auto read_at = a.offsets(region), written_at = b.offsets(region);
    for (size_t i = 0; i < read_at.size(); ++i) expected[written_at[i]] = source[read_at[i]];
    const Memory from = buffer(source), copied = buffer(on_host), written = buffer(on_host);
    CHECK_CL(copy_box(from, a, copied, b, region));
    CHECK_CL(clEnqueueWriteBufferRect(queue, written, CL_FALSE, b.origin.data(), a.origin.data(), region.data(),
                                      b.row_pitch, b.slice_pitch, a.row_pitch, a.slice_pitch, source.data(), 0, nullptr,
                                      nullptr));
    CHECK_CL(clEnqueueReadBufferRect(queue, from, CL_TRUE, a.origin.data(), b.origin.data(), region.data(), a.row_pitch,
                                     a.slice_pitch, b.row_pitch, b.slice_pitch, on_host.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(on_host == expected && read<unsigned char>(copied) == expected &&
                read<unsigned char>(written) == expected);
  }
}

TEST_F(Buffers, OverlapIsFoundExactly) {
  const Memory memory = zeros<char>(1024);
  std::minstd_rand random(7); // NOLINT(bugprone-random-generator-seed)
  std::set<cl_int> outcomes;
  for (int round = 0; round < 500; ++round) {
    const Triple region{random() % 5 + 1, random() % 4 + 1, random() % 3 + 1};
    const auto box = [&] { return Box{{random() % 8, random() % 5, random() % 3}, 8, 40}; };
    const Box a = box(), b = box();
    const auto read_at = a.offsets(region), written_at = b.offsets(region);
    const bool overlaps = std::ranges::find_first_of(read_at, written_at) != read_at.end();
    const cl_int status = *outcomes.insert(copy_box(memory, a, memory, b, region)).first;
    ASSERT_EQ(status, overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS) << "round " << round;
  }
  EXPECT_EQ(outcomes.size(), 2U);
  EXPECT_EQ(clEnqueueCopyBuffer(queue, memory, sub_buffer(memory, 128, 64), 100, 0, 29, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
}

TEST_F(Buffers, SubBufferSharesBytesAndKeepsItsParent) {
  Memory parent = buffer(ramp<int>(256));
  const Memory part = sub_buffer(parent, 128, 16);
  run(kernel(increment_source, "increment"), {{4}}, part);
  EXPECT_EQ(read<int>(parent)[32], 33);
  EXPECT_EQ(read<int>(parent)[36], 36);
  parent.reset();
  EXPECT_EQ(read<int>(part), (std::vector{33, 34, 35, 36}));
  EXPECT_EQ(info<size_t>(clGetMemObjectInfo, part, CL_MEM_OFFSET), 128U);
}

TEST_F(Buffers, SubBufferChecksItsRegionAndFlags) {
  const Memory parent = buffer_of_bytes(512, nullptr, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  EXPECT_EQ(sub_buffer_error(parent, 4, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(sub_buffer_error(parent, 384, 129), CL_INVALID_VALUE);
  EXPECT_EQ(sub_buffer_error(parent, 0, 0), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(sub_buffer_error(parent, 0, 4, CL_MEM_READ_WRITE), CL_INVALID_VALUE);
  EXPECT_EQ(sub_buffer_error(parent, 0, 4, CL_MEM_HOST_WRITE_ONLY), CL_INVALID_VALUE);
  EXPECT_EQ(sub_buffer_error(sub_buffer(parent, 0, 256), 0, 4), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, sub_buffer(parent, 0, 4, CL_MEM_HOST_NO_ACCESS), CL_MEM_FLAGS),
            CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR);
}

TEST_F(Buffers, HostPointerIsUsedInPlaceEvenIfUnaligned) {
  std::vector<float> storage(4 * 64 + 1, 1.0F);
  const Memory memory(create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64 * sizeof(cl_float4), &storage[1]));
  run(kernel("kernel void twice(global float4 *a) { a[get_global_id(0)] *= 2; }", "twice"), {{64}}, memory);
  EXPECT_EQ(storage[0], 1.0F);
  EXPECT_EQ(std::ranges::count(storage, 2.0F), 4 * 64);
  EXPECT_EQ(map(memory, CL_MAP_READ, 8, 4), &storage[3]);
}

TEST_F(Buffers, MapsAreCountedAndMatched) {
  const Memory memory = buffer(ramp<int>(8));
  auto *first = static_cast<int *>(map(memory, CL_MAP_WRITE, 4, 8));
  void *second = map(memory, CL_MAP_READ, 16, 4);
  first[1] = -1;
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT), 2U);
  EXPECT_EQ(unmap(memory, first + 1), CL_INVALID_VALUE);
  EXPECT_EQ(unmap(memory, first), CL_SUCCESS);
  EXPECT_EQ(unmap(memory, first), CL_INVALID_VALUE);
  EXPECT_EQ(unmap(memory, second), CL_SUCCESS);
  EXPECT_EQ(read<int>(memory), (std::vector{0, 1, -1, 3, 4, 5, 6, 7}));
}

TEST_F(Buffers, LargeOnesAreAlignedAndStaggered) {
  for (const size_t size : {size_t{256} << 10, size_t{4} << 20}) {
    std::set<uintptr_t> offsets;
    for (int i = 0; i < 4; ++i) {
      const Memory memory(create(clCreateBuffer, context, 0, size, nullptr));
      const auto address = reinterpret_cast<uintptr_t>(map(memory, CL_MAP_READ, 0, size));
      EXPECT_EQ(address % 128, 0U);
      offsets.insert(address % 4096);
    }
    EXPECT_EQ(offsets.size(), 4U);
  }
}

TEST_F(Buffers, RecycledPagesServeOneObjectAtATime) {
  std::vector<Memory> live(4);
  std::vector<int> marks(live.size());
  std::minstd_rand random(2); // NOLINT(bugprone-random-generator-seed)
  for (int round = 1; round <= 24; ++round) {
    const size_t slot = random() % live.size(), size = (2 << 20) + random() % (1 << 19) * 4;
    if (live[slot]) {
      const std::vector<int> seen = read<int>(live[slot]);
      EXPECT_TRUE(seen[0] == marks[slot] && !std::memcmp(&seen[0], &seen[1], (seen.size() - 1) * sizeof(int)));
    }
    finish();
    live[slot] = Memory(create(clCreateBuffer, context, 0, size, nullptr));
    marks[slot] = round;
    CHECK_CL(clEnqueueFillBuffer(queue, live[slot], &round, 4, 0, size, 0, nullptr, nullptr));
  }
}

TEST_F(Buffers, DestructorCallbackWaitsForCommandsButNotForKernels) {
  bool destroyed = false;
  Memory memory = zeros<int>(1);
  CHECK_CL(clSetMemObjectDestructorCallback(
      memory, [](cl_mem, void *flag) { *static_cast<bool *>(flag) = true; }, &destroyed));
  const Kernel increment = kernel(increment_source, "increment");
  const Event gate = user_event();
  set_arguments(increment, memory);
  enqueue(increment, {{1}}, {gate});
  memory.reset();
  EXPECT_FALSE(destroyed);
  CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
  finish();
  EXPECT_TRUE(destroyed);
  EXPECT_EQ(clEnqueueTask(queue, increment, 0, nullptr, nullptr), CL_INVALID_KERNEL_ARGS);
}

TEST_F(Svm, KernelsFollowPointersIntoAllocationsAndSystemMemory) {
  struct Node {
    Node *next;
    cl_long value;
  };
  Node last{nullptr, 2};
  auto *first = static_cast<Node *>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(Node), 4096));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(first) % 4096, 0U);
  *first = {&last, 40};
  const Kernel sum = kernel(R"(typedef struct Node { global struct Node *next; long value; } Node;
                               kernel void sum(global Node *n) { n->next->value += n->value; })",
                            "sum", "-cl-std=CL3.0");
  CHECK_CL(clSetKernelArgSVMPointer(sum, 0, first));
  run(sum, {{1}});
  EXPECT_EQ(last.value, 42);
  clSVMFree(context, first);
}

TEST_F(Svm, KernelThatWaitsForTheHostDoesNotHoldUpItsEnqueue) {
  const Kernel wait =
      kernel("kernel void wait(global atomic_int *go) { while (!atomic_load(go)); atomic_store(go, 2); }", "wait",
             "-cl-std=CL3.0");
  std::atomic<int> go;
  CHECK_CL(clSetKernelArgSVMPointer(wait, 0, &go));
  for (const int initial : {1, 1, 1, 0}) { // The first launches make it look tiny.
    go = initial;
    enqueue(wait, {{1}});
    if (!initial) go = 1;
    finish();
    EXPECT_EQ(go, 2);
  }
}

TEST_F(Svm, CommandsStayWithinAnAllocation) {
  auto *block = static_cast<int *>(clSVMAlloc(context, 0, 64, 0));
  const int seven = 7;
  std::vector<int> copy(16);
  CHECK_CL(clEnqueueSVMMemFill(queue, block, &seven, 4, 64, 0, nullptr, nullptr));
  CHECK_CL(clEnqueueSVMMemcpy(queue, CL_TRUE, copy.data(), block, 64, 0, nullptr, nullptr));
  EXPECT_EQ(copy, std::vector<int>(16, 7));
  EXPECT_EQ(clEnqueueSVMMemFill(queue, block + 1, &seven, 4, 64, 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, block, block + 1, 8, 0, nullptr, nullptr), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(creation_error(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 68, block), CL_INVALID_BUFFER_SIZE);

  const Memory view(create(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64, block));
  EXPECT_TRUE(info<cl_bool>(clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER));
  void *list[] = {block};
  CHECK_CL(clEnqueueSVMFree(queue, 1, list, nullptr, nullptr, 0, nullptr, nullptr));
  finish();
  EXPECT_FALSE(info<cl_bool>(clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER));
}

TEST_F(Svm, BadAllocationsGiveNull) {
  EXPECT_EQ(clSVMAlloc(context, 0, 0, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, 64, 24), nullptr);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 64, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, SIZE_MAX, 0), nullptr);
}

using NewMemory = ApiTest;

TEST_F(NewMemory, HoldsZerosWhateverWasReleasedBefore) {
  const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
  for (const size_t rows : {1, 64, 3000, 700, 3001}) { // The workers start at the third, and then help.
    constexpr size_t pitch = 1024;
    const size_t size = rows * pitch;
    const std::vector<char> nothing(size), ones(size, 1);
    const auto after_dirt = [&](const auto &make) {
      buffer(ones);
      return make();
    };
    const auto image_bytes = [&](cl_mem_flags flags, size_t width, const void *host) {
      const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, rows, 0, 0, host ? pitch : 0};
      const Memory image = after_dirt([&] {
        return Memory(create(clCreateImage, context, flags, &format, &description, const_cast<void *>(host)));
      });
      const size_t origin[3] = {}, region[] = {width, rows, 1};
      size_t mapped_pitch = 0;
      auto *texels = static_cast<char *>(create(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, origin, region,
                                                &mapped_pitch, nullptr, 0, nullptr, nullptr));
      return std::count(texels, texels + size - (pitch - width), 0) + pitch - width;
    };
    for (const cl_mem_flags flags : {0, CL_MEM_ALLOC_HOST_PTR})
      EXPECT_TRUE(read<char>(after_dirt(
                      [&] { return Memory(create(clCreateBuffer, context, flags, size, nullptr)); })) == nothing);
    EXPECT_EQ(image_bytes(0, pitch, nullptr), size);
    EXPECT_EQ(image_bytes(CL_MEM_COPY_HOST_PTR, 100, nothing.data()), size) << "between the rows too";
    auto *block = static_cast<char *>(after_dirt([&] { return clSVMAlloc(context, 0, size, 0); }));
    EXPECT_TRUE(std::equal(block, block + size, nothing.begin()));
    clSVMFree(context, block);
  }
}

} // namespace
} // namespace runnel::test
