// The public stream class. Each function turns failures into the stream's error.
#include "view.h"

#include <cstdarg>
#include <sstream>

namespace brook {

using namespace detail;

namespace {

void attempt(const SharedView *view, BRerror code, const char *action, const auto &work) {
  try {
    work();
  } catch (const std::exception &failure) {
    const std::string message = fmt::format("{}: {}", action, failure.what());
    complain(message);
    if (view) view->storage->flag(code_of(failure, code), message);
  }
}

/// The result of `make`. If that fails it is an invalid stream, and both it and `parent` have the error.
SharedView *new_view(const SharedView *parent, ElementType type, BRerror code, const char *action, const auto &make) {
  auto view = std::make_unique<SharedView>(View{std::make_shared<Storage>(type)});
  attempt(view.get(), code, action, [&] {
    try {
      static_cast<View &>(*view) = make();
    } catch (const Error &error) {
      if (parent) parent->storage->flag(code, fmt::format("{}: {}", action, error.what()));
      throw;
    }
  });
  return view.release();
}

SharedView *declare(ElementType type, const Extents &extents) {
  return new_view(nullptr, type, BR_ERROR_DECLARATION, "stream declaration",
                  [&] { return View::create(Accelerator::current(), type, extents); });
}

SharedView *derive(const stream &parent, const char *action, const auto &narrow) {
  const ElementType type = parent.view() ? parent.view()->storage->type : getStreamType<float>();
  return new_view(parent.view(), type, BR_ERROR_DOMAIN, action, [&] {
    View view = valid_view(parent, BR_ERROR_DOMAIN, "this");
    narrow(view);
    return view;
  });
}

bool is_async(const char *flags) {
  if (!flags) return false;
  std::istringstream words(flags);
  for (std::string word; words >> word;)
    if (word == "async") return true;
  return false;
}

const View &writable_view(const stream &handle, BRerror code) {
  const View &view = valid_view(handle, code, "this");
  require(!view.storage->is_iterator, code, "an iterator stream is read-only");
  return view;
}

} // namespace

stream::stream() : view_(nullptr) {}
stream::stream(ElementType type, const Extents &extents) : view_(declare(type, extents)) {}

stream::stream(ElementType type, int extent, ...) {
  va_list rest;
  va_start(rest, extent);
  view_ = declare(type, listed_extents(extent, rest));
  va_end(rest);
}

stream::stream(ElementType type, const unsigned *dimensions, unsigned rank) {
  Extents extents = {rank, {1, 1, 1, 1}};
  for (unsigned axis = 0; axis < rank && rank <= 4; ++axis) extents.sizes[axis] = dimensions ? dimensions[axis] : 0;
  view_ = declare(type, extents);
}

stream::stream(const stream &other) : view_(other.view_) {
  if (view_) ++view_->handles;
}

stream &stream::operator=(const stream &other) {
  stream(other).swap(*this);
  return *this;
}

stream::~stream() {
  if (view_ && --view_->handles == 0) delete view_;
}

// NOLINTNEXTLINE(performance-noexcept-swap): its declaration is C++98.
void stream::swap(stream &other) { std::swap(view_, other.view_); }

void stream::read(const void *data, const char *flags) const {
  attempt(view_, BR_ERROR_READ, "read", [&] {
    require(data, BR_ERROR_READ, "the host pointer is null");
    writable_view(*this, BR_ERROR_READ).upload(data, !is_async(flags));
  });
}

void stream::write(void *data, const char *flags) const {
  attempt(view_, BR_ERROR_WRITE, "write", [&] {
    require(data, BR_ERROR_WRITE, "the host pointer is null");
    valid_view(*this, BR_ERROR_WRITE, "this").download(data, !is_async(flags));
  });
}

void stream::assign(const stream &source) const {
  attempt(view_, BR_ERROR_ASSIGN, "assign", [&] {
    const View &to = writable_view(*this, BR_ERROR_ASSIGN), &from = valid_view(source, BR_ERROR_ASSIGN, "the source");
    require(from.rank == to.rank && from.extents == to.extents && from.bytes() == to.bytes(), BR_ERROR_ASSIGN,
            "the source is {} of {}, and the target {} of {}", describe(from.shape()), describe(from.storage->type),
            describe(to.shape()), describe(to.storage->type));
    to.copy_from(from);
  });
}

stream stream::domain(unsigned rank, const int4 &start, const int4 &end) const {
  return stream(derive(*this, "domain", [&](View &view) {
    require(rank == view.rank, BR_ERROR_DOMAIN, "a range of {} dimensions does not suit the stream {}", rank,
            describe(view.shape()));
    const Coordinates from = {start.x, start.y, start.z, start.w}, to = {end.x, end.y, end.z, end.w};
    for (unsigned axis = 0; axis < rank; ++axis) {
      require(0 <= from[axis] && from[axis] < to[axis] && to[axis] <= view.extents[axis], BR_ERROR_DOMAIN,
              "the range [{}, {}) of {} is empty or outside [0, {})", from[axis], to[axis], "xyzw"[axis],
              view.extents[axis]);
      view.is_whole &= to[axis] - from[axis] == view.extents[axis];
      view.base += from[axis] * view.pitches[axis];
      view.extents[axis] = to[axis] - from[axis];
    }
    view.instances.reset();
  }));
}

stream stream::domain(const unsigned *start, const unsigned *end) const {
  const unsigned rank = view_ ? view_->rank : 1;
  const auto corner = [&](const unsigned *given) {
    const auto along = [&](unsigned axis) { return given && axis < rank ? static_cast<int>(given[axis]) : 0; };
    return int4(along(0), along(1), along(2), along(3));
  };
  return domain(rank, corner(start), corner(end));
}

stream stream::domain(int start, int end) const { return domain(1, int4(start), int4(end)); }
stream stream::domain(const int2 &start, const int2 &end) const {
  return domain(2, int4(start.x, start.y), int4(end.x, end.y));
}
stream stream::domain(const int3 &start, const int3 &end) const {
  return domain(3, int4(start.x, start.y, start.z), int4(end.x, end.y, end.z));
}
stream stream::domain(const int4 &start, const int4 &end) const { return domain(4, start, end); }

stream stream::execDomain(int count) const {
  return stream(derive(*this, "execDomain", [&](View &view) {
    require(view.rank == 1, BR_ERROR_DOMAIN, "the stream {} is not 1-D", describe(view.shape()));
    require(count > 0 && count <= view.extents[0], BR_ERROR_DOMAIN, "{} instances do not suit the stream {}", count,
            describe(view.shape()));
    view.instances = count;
  }));
}

bool stream::isSync() const { return !view_ || view_->storage->is_idle(); }

void stream::finish() const {
  if (view_) attempt(view_, BR_ERROR_KERNEL, "finish", [&] { view_->storage->finish(); });
}

BRerror stream::error() const {
  finish();
  return view_ ? view_->storage->take_error() : BR_ERROR_DECLARATION;
}

const char *stream::errorLog() const { return view_ ? view_->storage->take_log() : ""; }

Device *stream::getDevices(unsigned *count) const {
  Accelerator *device = view_ ? view_->storage->device : nullptr;
  if (count) *count = device ? 1 : 0;
  return device ? &device->handle : nullptr;
}

void stream::setProperty(const char *, void *) const {
  attempt(view_, BR_ERROR_NOT_SUPPORTED, "setProperty",
          [] { fail(BR_ERROR_NOT_SUPPORTED, "there is no sharing with Direct3D"); });
}

} // namespace brook
