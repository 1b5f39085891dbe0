// Creating images and samplers, and asking about them.
#include "reference.h"

#include <gtest/gtest.h>

namespace runnel::test {
namespace {

constexpr cl_image_format rgba8{CL_RGBA, CL_UNORM_INT8};

cl_image_desc desc_2d(size_t width, size_t height, size_t row_pitch = 0, cl_mem parent = nullptr) {
  cl_image_desc desc{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  desc.mem_object = parent;
  return desc;
}

class ImageObjects : public testing::Test {
protected:
  Memory image(const cl_image_desc &desc, const cl_image_format &format = rgba8, cl_mem_flags flags = 0) const {
    return Memory(create(clCreateImage, session.context, flags, &format, &desc, nullptr));
  }
  cl_int error(const cl_image_desc &desc, const cl_image_format &format = rgba8, cl_mem_flags flags = 0,
               void *host = nullptr) const {
    return creation_error(clCreateImage, session.context, flags, &format, &desc, host);
  }

  Session session;
};

TEST_F(ImageObjects, DescribeThemselves) {
  const std::vector<size_t> expected[] = {{4, 32, 0, 5, 0, 0, 0},
                                          {4, 32, 64, 5, 0, 0, 6},
                                          {4, 32, 0, 5, 6, 0, 0},
                                          {4, 32, 224, 5, 6, 0, 7},
                                          {4, 32, 224, 5, 6, 7, 0}};
  std::mt19937 random(10);
  for (size_t i = 0; i < std::size(shapes); i++) {
    const Memory made = HostImage(shapes[i], {rgba8}, {5, 6, 7}, random).create(session);
    std::vector<size_t> answers;
    for (cl_image_info name = CL_IMAGE_ELEMENT_SIZE; name <= CL_IMAGE_ARRAY_SIZE; name++)
      answers.push_back(info<size_t>(clGetImageInfo, made, name));
    EXPECT_EQ(answers, expected[i]) << shapes[i].name;
    EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, made, CL_MEM_TYPE), shapes[i].type);
  }
}

TEST_F(ImageObjects, RefuseBadDescriptions) {
  const auto most = info<size_t>(clGetDeviceInfo, session.device, CL_DEVICE_IMAGE2D_MAX_WIDTH);
  std::array<char, 256> host{};
  EXPECT_NO_THROW(image(desc_2d(most, 1)));
  EXPECT_EQ(error(desc_2d(most + 1, 1)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(error(desc_2d(4, 0)), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(error(desc_2d(4, 4, 16)), CL_INVALID_IMAGE_DESCRIPTOR);
  for (const size_t pitch : {size_t{12}, size_t{18}, size_t{1} << 62})
    EXPECT_EQ(error(desc_2d(4, 4, pitch), rgba8, CL_MEM_USE_HOST_PTR, host.data()), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(error(desc_2d(4, 4), rgba8, CL_MEM_USE_HOST_PTR), CL_INVALID_HOST_PTR);
  EXPECT_EQ(error({CL_MEM_OBJECT_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(error({CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(ImageObjects, RefuseBadFormats) {
  EXPECT_EQ(error(desc_2d(4, 4), {CL_RGBA, 0}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(error(desc_2d(4, 4), {CL_R, CL_UNORM_SHORT_565}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(error(desc_2d(4, 4), {CL_BGRA, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(error({CL_MEM_OBJECT_IMAGE1D, 4}, {CL_DEPTH, CL_FLOAT}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

TEST_F(ImageObjects, ShareAndOutliveTheirBuffer) {
  Memory buffer = session.buffer<cl_uint>({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(error(desc_2d(2, 3, 12, buffer)), CL_INVALID_IMAGE_SIZE);
  const Memory inside = image(desc_2d(2, 2, 12, buffer));
  EXPECT_EQ(info<cl_mem>(clGetImageInfo, inside, CL_IMAGE_BUFFER), buffer.get());
  EXPECT_EQ(error(desc_2d(2, 2, 0, inside), {CL_R, CL_FLOAT}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(error(desc_2d(2, 1, 0, inside)), CL_INVALID_IMAGE_DESCRIPTOR);
  const Memory view = image(desc_2d(2, 2, 0, inside), {CL_sRGBA, CL_UNORM_INT8});
  buffer.reset();
  std::vector<cl_uint> texels(4);
  CHECK_CL(clEnqueueReadImage(session.queue, view, CL_TRUE, Point{}.data(), Point{2, 2, 1}.data(), 0, 0, texels.data(),
                              0, nullptr, nullptr));
  EXPECT_EQ(texels, (std::vector<cl_uint>{1, 2, 4, 5}));
}

TEST_F(ImageObjects, MustSuitTheirArguments) {
  const Kernel kernel =
      session.kernel("kernel void k(read_only image2d_t a, write_only image2d_t b, sampler_t s) {}", "k");
  const auto set = [&](cl_uint index, const Memory &memory) {
    return clSetKernelArg(kernel, index, sizeof(cl_mem), static_cast<const void *>(memory.address()));
  };
  EXPECT_EQ(set(0, image(desc_2d(1, 1), rgba8, CL_MEM_WRITE_ONLY)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(1, image(desc_2d(1, 1), rgba8, CL_MEM_READ_ONLY)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(0, session.zeros<int>(1)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(0, Memory()), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(2, image(desc_2d(1, 1))), CL_INVALID_SAMPLER);
}

TEST(Samplers, KeepTheirProperties) {
  const Session session;
  const std::vector<cl_sampler_properties> properties{CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const Sampler sampler(create(clCreateSamplerWithProperties, session.context, properties.data()));
  EXPECT_EQ(info_list<cl_sampler_properties>(clGetSamplerInfo, sampler, CL_SAMPLER_PROPERTIES), properties);
  EXPECT_EQ(info<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  EXPECT_EQ(info<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
  EXPECT_EQ(info<cl_int>(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
}

TEST(Samplers, RefuseBadProperties) {
  const Session session;
  const std::vector<cl_sampler_properties> lists[] = {
      {CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP, 0},
      {CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR, 0},
      {CL_SAMPLER_CONTEXT, 1, 0},
      {CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, 0}};
  for (const auto &list : lists)
    EXPECT_EQ(creation_error(clCreateSamplerWithProperties, session.context, list.data()), CL_INVALID_VALUE);
}

} // namespace
} // namespace runnel::test
