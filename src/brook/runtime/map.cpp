// Calls of kernels that are not reductions: which instances run, and which elements each one gets.
#include "entry_point.h"

#include <algorithm>
#include <climits>

namespace brook::detail {
namespace {

/// The instances are the box of `count` at `origin`, in a space of `shape`.
struct Domain {
  unsigned rank;
  Coordinates shape, origin, count;
  /// A scatter kernel was given its number of instances, so that its inputs may be longer.
  bool is_free = false;

  bool is_whole() const { return count == shape; }
  Extents extents() const { return {rank, {shape[0], shape[1], shape[2], shape[3]}}; }
};

void confine(Domain &domain, const Confinement &confinement, bool is_bounded) {
  require(domain.rank <= 2, BR_ERROR_NOT_SUPPORTED, "domainOffset and domainSize need a 1-D or 2-D output");
  const uint4 offset = confinement.offset.value_or(uint4());
  const long starts[] = {offset.x, offset.y};
  for (unsigned axis = 0; axis < 2; ++axis) {
    long size = domain.shape[axis] - starts[axis];
    if (confinement.size) size = axis == 0 ? confinement.size->x : std::max(confinement.size->y, 1u);
    require(size > 0 && starts[axis] + size <= (is_bounded ? domain.shape[axis] : INT_MAX), BR_ERROR_INVALID_PARAMATER,
            "{} instances from {} = {} do not fit the output {}", size, "xy"[axis], starts[axis],
            describe(domain.extents()));
    domain.origin[axis] = starts[axis];
    domain.count[axis] = size;
  }
}

Domain domain_of(Call &call) {
  const Binding *output = call.find(Output);
  const View &view = (output ? output : call.find(Scatter))->view;
  Domain domain = {view.rank, view.extents, {}, view.extents};
  const bool is_confined = call.confinement.offset || call.confinement.size;
  if (view.instances) domain.count[0] = *view.instances;
  if (is_confined) confine(domain, call.confinement, output != nullptr);
  domain.is_free = !output && (is_confined || view.instances);
  if (!domain.is_free) return domain;
  for (unsigned axis = 0; axis < 2; ++axis) domain.shape[axis] = domain.origin[axis] + domain.count[axis];
  if (domain.shape[1] > 1) domain.rank = 2;
  require(product(domain.shape) <= INT_MAX, BR_ERROR_INVALID_PARAMATER, "{} is too many instances",
          describe(domain.extents()));
  return domain;
}

/// How an instance's position along an axis becomes that of its element in a `<>` stream.
enum class Step { Same, Zero, Scaled, ScaledWide, Clipped };

Step step_along(unsigned axis, const Binding &binding, const Domain &domain) {
  const long own = binding.view.extents[axis], instances = domain.shape[axis];
  if (own == instances) return Step::Same;
  if (binding.role() == Output) return own > instances ? Step::Same : Step::Clipped;
  if (own == 1) return Step::Zero;
  if (domain.is_free && own > instances) return Step::Same;
  return own * instances <= INT_MAX ? Step::Scaled : Step::ScaledWide;
}

void check_input(const Binding &input, const Domain &domain) {
  const View &view = input.view;
  if (view.extents == domain.shape) return;
  const auto refuse = [&](const char *reason) {
    fail(BR_ERROR_INVALID_PARAMATER, "the input '{}' is {} and the output is {}, {}", input.parameter->name,
         describe(view.shape()), describe(domain.extents()), reason);
  };
  if (view.rank != domain.rank && view.count() > 1) refuse("which has another number of dimensions");
  for (unsigned axis = 0; axis < 4; ++axis)
    if (step_along(axis, input, domain) != Step::Same && getenv("BRT_DISABLE_STREAM_RESIZE"))
      refuse("but BRT_DISABLE_STREAM_RESIZE is set");
}

/// Whether an instance might read through `input` what another has written through `output`.
bool conflicts(const Binding &input, const Binding &output, const Domain &domain) {
  const View &in = input.view, &out = output.view;
  const bool is_own_element = input.role() == Input && output.role() == Output && in.base == out.base &&
                              in.extents == out.extents && in.extents == domain.shape;
  return in.storage == out.storage && !is_own_element;
}

void prepare_streams(Call &call, const Domain &domain) {
  for (const Binding &binding : call.bindings)
    if (binding.role() == Input) check_input(binding, domain);
  for (const Binding &output : call.bindings) {
    if (!output.is_written()) continue;
    // A kernel that scatters may mean to read back what it wrote.
    const auto is_in_place = [&] { return output.role() == Scatter && getenv("BRT_PERMIT_READ_WRITE_ALIASING"); };
    for (Binding &input : call.bindings)
      if (!input.is_written() && conflicts(input, output, domain) && !is_in_place()) input.view = input.view.snapshot();
    const bool is_covered = output.role() == Output && output.view.extents == domain.shape;
    if (output.role() == Output && !is_covered)
      call.warn(fmt::format("the output '{}' is {}, but the first is {}", output.parameter->name,
                            describe(output.view.shape()), describe(domain.extents())));
    output.view.storage->prepare_write(is_covered && domain.is_whole() && output.view.is_whole);
  }
}

/// Whether the instances can be numbered through, with no thought of rows.
bool is_flat(const Call &call, const Domain &domain) {
  return !call.kernel.uses_positions && domain.is_whole() && std::ranges::all_of(call.bindings, [&](const Binding &b) {
    if (b.role() != Input && b.role() != Output) return true;
    return (b.view.is_dense() && b.view.extents == domain.shape) || (b.role() == Input && b.view.count() == 1);
  });
}

/// Describes the entry point of a map.
class MapEntry {
public:
  enum class Numbering { Flat, Grid, Groups };

  MapEntry(EntryPoint &entry, const Call &call, const Domain &domain) : entry_(entry), call_(call), domain_(domain) {}

  /// With groups, `first` is the number of the launch's first instance.
  void describe(Numbering numbering, int first) {
    numbering_ = entry_.choose(numbering);
    numbering == Numbering::Flat ? number_flat() : number_by_axis(first);
    std::string arguments;
    for (const Binding &binding : call_.bindings) {
      const bool is_element = binding.role() == Input || binding.role() == Output;
      arguments +=
          entry_.text(", {}", is_element ? pass_element(binding)
                                         : entry_.pass(binding, domain_.shape, std::span(shape_).first(rank_)));
    }
    if (call_.kernel.uses_positions)
      arguments += entry_.text(", (int4)({}, {}, {}, {}){}", at_[0], at_[1], at_[2], at_[3], positions_);
    entry_.write("brook_f_{}({}); {}", call_.kernel.name, std::string_view(arguments).substr(arguments.empty() ? 0 : 2),
                 stores_);
  }

private:
  void number_flat() {
    entry_.write("const int brook_i = get_global_id(0); ");
    if (call_.device.is_gpu) entry_.write("if ((uint)brook_i >= {}) return; ", entry_.integer(product(domain_.count)));
  }

  void number_by_axis(int first) {
    rank_ = entry_.choose(domain_.rank);
    const bool is_whole = entry_.choose(domain_.is_whole());
    // Axes from this one on share a number.
    const unsigned shared = numbering_ == Numbering::Groups ? 0 : 2;
    if (numbering_ == Numbering::Groups)
      entry_.write("uint brook_rest = get_global_id(0) + {}; ", entry_.integer(first));
    else if (rank_ > 2)
      entry_.write("uint brook_rest = get_global_id(2); ");

    std::string linear = "0";
    for (unsigned axis = 0; axis < rank_; ++axis) {
      shape_[axis] = entry_.integer(domain_.shape[axis]);
      const std::string count = is_whole ? shape_[axis] : entry_.integer(domain_.count[axis]);
      const std::string &name = at_[axis] = entry_.text("brook_{}", "xyzw"[axis]);
      if (axis < shared)
        entry_.write("int {} = get_global_id({}); ", name, axis);
      else if (axis + 1 == rank_)
        entry_.write("int {} = brook_rest; ", name);
      else
        entry_.write("int {0} = brook_rest % {1}; brook_rest /= {1}; ", name, count);
      if (call_.device.is_gpu && numbering_ == Numbering::Grid)
        entry_.write("if ((uint){} >= {}) return; ", name, count);
      if (!is_whole) entry_.write("{} += {}; ", name, entry_.integer(domain_.origin[axis]));
      // This frees gathers at the instance's own position of their clamps.
      entry_.write("__builtin_assume({0} >= 0); __builtin_assume({0} < {1}); ", name, shape_[axis]);
    }
    for (unsigned axis = rank_; axis-- > 0;) linear = entry_.text("({}) * {} + {}", linear, shape_[axis], at_[axis]);
    entry_.write("const int brook_i = {}; ", linear);
  }

  struct Element {
    std::string index, position, guard = "1";
  };

  Element locate(const Binding &binding) {
    const View &view = binding.view;
    if (entry_.choose(view.is_dense() && view.extents == domain_.shape))
      return {"brook_i", entry_.text("{}, {}, {}, {}", at_[0], at_[1], at_[2], at_[3])};
    Element element = {"0"};
    for (unsigned axis = 0; axis < 4; ++axis) {
      std::string own = at_[axis];
      const Step step = entry_.choose(axis < rank_ ? step_along(axis, binding, domain_) : Step::Zero);
      if (step == Step::Zero) own = "0";
      if (step == Step::Clipped) element.guard += entry_.text(" && {} < {}", own, entry_.integer(view.extents[axis]));
      if (step == Step::Scaled || step == Step::ScaledWide)
        own = entry_.text("(int)(({}){} * {} / {})", step == Step::Scaled ? "uint" : "ulong", own,
                          entry_.integer(view.extents[axis]), shape_[axis]);
      if (step != Step::Zero)
        element.index += entry_.text(" + {} * {}", own, axis == 0 ? "1" : entry_.integer(view.pitches[axis]));
      element.position += entry_.text("{}{}", axis ? ", " : "", own);
    }
    return element;
  }

  /// An output starts with its old value. The load vanishes if the kernel always assigns it.
  std::string pass_element(const Binding &binding) {
    const char *tag = binding.parameter->tag;
    const std::string start = entry_.start_of(binding);
    const Element element = locate(binding);
    const std::string memory = entry_.text("{}[{}]", start, element.index);
    if (binding.role() == Input) {
      positions_ += entry_.text(", (int4)({})", element.position);
      return entry_.text("brook_load_{}({})", tag, memory);
    }
    const std::string value = entry_.text("brook_out_{}", binding.parameter->device_name);
    entry_.write("brook_value_{0} {1}; if ({2}) {1} = brook_load_{0}({3}); ", tag, value, element.guard, memory);
    stores_ += entry_.text("if ({}) brook_store_{}({}, {}); ", element.guard, tag, memory, value);
    return entry_.text("&{}", value);
  }

  EntryPoint &entry_;
  const Call &call_;
  const Domain &domain_;
  Numbering numbering_ = Numbering::Flat;
  unsigned rank_ = 0;
  /// In OpenCL C: the domain's extents, and the instance's position.
  std::array<std::string, 4> shape_, at_ = {"0", "0", "0", "0"};
  std::string positions_, stores_;
};

Event launch(const Call &call, const Domain &domain) {
  using enum MapEntry::Numbering;
  const auto run = [&](MapEntry::Numbering numbering, const EntryPoint::Geometry &geometry, int first = 0) {
    return EntryPoint::launch(call, geometry,
                              [&](EntryPoint &entry) { MapEntry(entry, call, domain).describe(numbering, first); });
  };
  const size_t total = product(domain.count);
  if (const size_t group = call.kernel.group_size) {
    // A last, partial group is a launch of its own, so that all its members reach each barrier.
    const size_t rest = total % group, full = total - rest;
    Event event = full ? run(Groups, {1, {full}, {group}}) : nullptr;
    return rest ? run(Groups, {1, {rest}, {rest}}, full) : std::move(event);
  }
  const bool flat = is_flat(call, domain);
  const auto [x, y, z, w] = domain.count;
  const EntryPoint::Range items =
      flat ? EntryPoint::Range{total, 1, 1} : EntryPoint::Range{size_t{1} * x, size_t{1} * y, size_t{1} * z * w};
  const unsigned dimensions = flat ? 1 : std::min(domain.rank, 3u);
  return run(flat ? Flat : Grid,
             call.device.is_gpu ? EntryPoint::tiled(dimensions, items) : EntryPoint::Geometry{dimensions, items});
}

} // namespace

void map(Call &call) {
  const Domain domain = domain_of(call);
  prepare_streams(call, domain);
  const std::scoped_lock lock(call.device.launching);
  const Event event = launch(call, domain);
  for (const Binding &binding : call.bindings)
    if (binding.view.storage) binding.view.storage->used_by(event.get());
}

} // namespace brook::detail
