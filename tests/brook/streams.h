#pragma once

#include "kernels.h"

#include <gmock/gmock.h>

#include <numeric>
#include <vector>

namespace runnel::test {

using brook::Stream;
using Floats = std::vector<float>;
using Ints = std::vector<int>;

/// `extents` are x first.
template <class T = float> Stream<T> empty(const std::vector<unsigned> &extents) {
  return {static_cast<unsigned short>(extents.size()), extents.data()};
}

template <class T = float>
Stream<T> stream_of(const std::vector<T> &values, const std::vector<unsigned> &extents = {}) {
  const Stream<T> stream = empty<T>(extents.empty() ? std::vector<unsigned>(1, values.size()) : extents);
  stream.read(values.data());
  return stream;
}

template <class T> Stream<T> single(T value) { return stream_of<T>({value}); }

inline size_t count_of(const brook::stream &stream) {
  const float4 size = brook::streamSize(stream);
  size_t count = 1;
  for (const float extent : {size.x, size.y, size.z, size.w}) count *= std::max<size_t>(extent, 1);
  return count;
}

/// 0, 1, 2...
template <class T = float> Stream<T> counting(const std::vector<unsigned> &extents) {
  std::vector<T> values(count_of(empty<T>(extents)));
  std::iota(values.begin(), values.end(), 0);
  return stream_of(values, extents);
}

/// The contents, as components or as whole elements. The stream must have no error.
template <class Part = float, class T> std::vector<Part> parts(const Stream<T> &stream) {
  std::vector<Part> values(count_of(stream) * sizeof(T) / sizeof(Part));
  stream.write(values.data());
  EXPECT_EQ(stream.error(), BR_NO_ERROR) << stream.errorLog();
  return values;
}

/// Runs `action`, which must print `words` on stderr and leave them and `code` on the stream.
inline void expect_error(const brook::stream &stream, BRerror code, const std::string &words,
                         const std::function<void()> &action) {
  testing::internal::CaptureStderr();
  action();
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr(words));
  EXPECT_EQ(stream.error(), code);
  EXPECT_THAT(stream.errorLog(), testing::HasSubstr(words));
}

} // namespace runnel::test
