// What the old dialect took over from Stanford's BrookGPU: iterator streams, streamSize and streamPrint.
#include "view.h"

#include <cstring>

namespace brook {

using namespace detail;

namespace {

std::vector<float> ramp(const View &view, const float4 &start, const float4 &end) {
  const float from[] = {start.x, start.y, start.z, start.w}, to[] = {end.x, end.y, end.z, end.w};
  const unsigned width = view.storage->type.size / sizeof(float);
  std::vector<float> values(view.count() * width);
  for (size_t i = 0; i < values.size(); ++i) {
    const unsigned component = i % width, axis = std::min(component, view.rank - 1);
    const size_t position = i / width / view.pitches[axis] % view.extents[axis];
    values[i] = from[component] + (double{to[component]} - from[component]) * position / view.extents[axis];
  }
  return values;
}

template <class T> T value_at(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string printed(Component component, const char *bytes) {
  switch (component) {
  case Char: return std::to_string(value_at<int8_t>(bytes));
  case UChar: return std::to_string(value_at<uint8_t>(bytes));
  case Short: return std::to_string(value_at<int16_t>(bytes));
  case UShort: return std::to_string(value_at<uint16_t>(bytes));
  case Int: return std::to_string(value_at<int32_t>(bytes));
  case UInt: return std::to_string(value_at<uint32_t>(bytes));
  case Double: return fmt::format("{:.2f}", value_at<double>(bytes));
  case Fixed: return fmt::format("{:.2f}", value_at<uint8_t>(bytes) / 255.0);
  default: return fmt::format("{:.2f}", value_at<float>(bytes));
  }
}

/// A struct is taken to hold floats, as in the old dialect it had to.
std::string printed(ElementType type, const char *bytes) {
  const Component component = type.size % component_size(type.component) ? UChar : type.component;
  const unsigned step = component_size(component);
  if (type.size == step) return printed(component, bytes) + ' ';
  std::string text;
  for (unsigned at = 0; at < type.size; at += step) text += (at ? ", " : "{") + printed(component, bytes + at);
  return text + '}';
}

} // namespace

iter::iter(ElementType type, const Extents &extents, const float4 &start, const float4 &end) : stream(type, extents) {
  if (!view()->storage->buffer) return;
  read(ramp(*view(), start, end).data());
  view()->storage->is_iterator = true;
}

iter::iter(int type, ...) {
  const unsigned width = std::clamp(type, 1, 4);
  va_list rest;
  va_start(rest, type);
  const Extents extents = listed_extents(va_arg(rest, int), rest);
  float ends[2][4] = {};
  for (auto &components : ends)
    for (unsigned i = 0; i < width; ++i) components[i] = va_arg(rest, double);
  va_end(rest);
  const auto corner = [](const float *v) { return float4(v[0], v[1], v[2], v[3]); };
  *this = iter({Float, width * component_size(Float)}, extents, corner(ends[0]), corner(ends[1]));
}

float4 streamSize(const stream &of) {
  const View *view = of.view();
  if (!view || !view->storage->buffer) return {};
  const auto along = [&](unsigned axis) { return axis < view->rank ? static_cast<float>(view->extents[axis]) : 0; };
  return {along(0), along(1), along(2), along(3)};
}

void streamPrint(const stream &from) {
  const View *view = from.view();
  if (!view || !view->storage->buffer) return complain("streamPrint: this is not a valid stream");
  std::vector<char> elements(view->bytes());
  from.write(elements.data());
  const ElementType type = view->storage->type;
  for (size_t i = 0; i < view->count(); ++i) {
    std::fputs(printed(type, &elements[i * type.size]).c_str(), stdout);
    if ((i + 1) % view->extents[0] == 0) std::putchar('\n');
  }
}

} // namespace brook
