// Reductions. Each pass folds runs of neighbours along one axis, fastest axis first, so that the elements of a block
// are combined in row-major order and need no identity, barrier or commutativity.
#include "entry_point.h"

#include <algorithm>

namespace brook::detail {
namespace {

/// The elements that one work-item folds. Longer runs mean fewer passes, but loads that lie further apart.
constexpr int run_length = 16;
/// Below this many elements, compiling a pass for its run length would take longer than it saves.
constexpr size_t worth_unrolling = 1 << 14;

/// Where order cannot matter, a long block is first read as rows of this many elements, and its columns are folded.
/// Neighbouring work-items then load neighbouring elements, which takes no shuffles.
constexpr int row_length = 64, column_length = 64;

/// Turns elements laid out as [outer][length][inner] into [outer][runs][inner].
struct Pass {
  int outer, length, inner;
  int run = run_length;

  int runs() const { return (length - 1) / run + 1; }
  size_t results() const { return size_t{1} * outer * runs() * inner; }
};

/// The target's extents along the input's axes. A target of lower rank stands for the slowest axes, so that
/// <R, C> into <R> folds each row. Leading extents of 1 do not count.
Coordinates aligned_target(const View &input, const View &target) {
  const auto refuse = [&](const char *reason) {
    fail(BR_ERROR_INVALID_PARAMATER, "cannot reduce {} into {}: {}", describe(input.shape()), describe(target.shape()),
         reason);
  };
  if (target.rank > input.rank) refuse("the target has more dimensions");
  unsigned rank = input.rank;
  while (rank > target.rank && input.extents[rank - 1] == 1) --rank;
  Coordinates extents = {1, 1, 1, 1};
  std::copy_n(target.extents.begin(), target.rank, extents.begin() + rank - target.rank);
  for (unsigned axis = 0; axis < 4; ++axis)
    if (input.extents[axis] % extents[axis] != 0) refuse("each extent of the target must divide the input's");
  return extents;
}

std::vector<Pass> plan(const Kernel &kernel, const Coordinates &input, const Coordinates &target) {
  std::vector<Pass> passes;
  int inner = 1, remaining = product(input);
  for (unsigned axis = 0; axis < 4; inner *= target[axis++]) {
    int length = input[axis] / target[axis];
    // An axis that is folded whole runs on into the next.
    while (axis < 3 && target[axis] == 1) ++axis, length *= input[axis] / target[axis];
    const int outer = remaining / inner / length;
    for (; kernel.is_commutative && inner == 1 && length >= 1 << 16 && length % row_length == 0;
         length = passes.back().runs() * row_length)
      passes.push_back({outer, length / row_length, row_length, column_length});
    for (; length > 1; length = passes.back().runs()) passes.push_back({outer, length, inner});
    remaining = outer * inner;
  }
  return passes;
}

/// Describes the entry point of a pass.
class PassEntry {
public:
  PassEntry(const Call &call, const Pass &pass, cl_mem from, cl_mem to)
      : call_(call), pass_(pass), from_(from), to_(to) {
    const bool is_large = size_t{1} * pass.outer * pass.length * pass.inner >= worth_unrolling;
    if (is_large) unrolled_ = std::min(pass.length, pass.run);
    is_even_ = is_large && pass.length % unrolled_ == 0;
    is_adjacent_ = is_large && pass.inner == 1;
    const size_t inner = pass.inner, runs = pass.runs(), outer = pass.outer;
    if (!is_adjacent_)
      geometry_ = {3, {inner, runs, outer}};
    else
      geometry_ = is_even_ ? EntryPoint::Geometry{1, {runs * outer, 1, 1}} : EntryPoint::Geometry{2, {runs, outer, 1}};
  }

  Event launch() const {
    return EntryPoint::launch(
        call_, call_.device.is_gpu ? EntryPoint::tiled(geometry_.dimensions, geometry_.items) : geometry_,
        [&](EntryPoint &entry) { describe(entry); });
  }

private:
  void describe(EntryPoint &entry) const {
    entry.choose(pass_.run), entry.choose(unrolled_), entry.choose(is_even_), entry.choose(is_adjacent_);
    locate(entry);
    const Parameter *input = nullptr, *result = nullptr;
    std::string arguments;
    for (const Binding &binding : call_.bindings) {
      if (binding.role() == Input) input = binding.parameter;
      if (binding.role() == Reduce) result = binding.parameter;
      if (!arguments.empty()) arguments += ", ";
      if (binding.role() == Input)
        arguments += entry.text("brook_load_{}({}[brook_from + brook_k * brook_inner])", input->tag,
                                entry.buffer(*input, from_, false));
      else
        arguments += binding.role() == Reduce ? entry.text("&brook_sum") : entry.pass(binding);
    }
    entry.write("brook_value_{0} brook_sum = brook_load_{0}({1}[brook_from]); ", input->tag, input->device_name);
    const auto fold = [&](const std::string &count) {
      entry.write("for (int brook_k = 1; brook_k < {}; ++brook_k) brook_f_{}({}); ", count, call_.kernel.name,
                  arguments);
    };
    if (unrolled_) {
      entry.write("if (brook_count == {}) _Pragma(\"unroll\") ", unrolled_);
      fold(entry.text("{}", unrolled_));
      entry.write("else ");
    }
    fold("brook_count");
    entry.write("brook_store_{}({}[brook_to], brook_sum); ", result->tag, entry.buffer(*result, to_, true));
  }

  /// Defines where the work-item's run starts, its step and length, and where its result goes.
  void locate(EntryPoint &entry) const {
    for (unsigned axis = 0; axis < geometry_.dimensions; ++axis) {
      entry.write("const int brook_id{0} = get_global_id({0}); ", axis);
      if (call_.device.is_gpu)
        entry.write("if ((uint)brook_id{} >= {}) return; ", axis, entry.integer(geometry_.items[axis]));
    }
    if (geometry_.dimensions == 1)
      return entry.write(
          "const int brook_inner = 1, brook_count = {0}, brook_from = brook_id0 * {0}, brook_to = brook_id0; ",
          unrolled_);
    if (is_adjacent_)
      entry.write("const int brook_inner = 1, brook_i = 0, brook_run = brook_id0, brook_o = brook_id1; ");
    else
      entry.write("const int brook_inner = {}, brook_i = brook_id0, brook_run = brook_id1, brook_o = brook_id2; ",
                  entry.integer(pass_.inner));
    const std::string length = entry.integer(pass_.length), runs = entry.integer(pass_.runs());
    entry.write("const int brook_from = (brook_o * {} + brook_run * {}) * brook_inner + brook_i; ", length, pass_.run);
    entry.write("const int brook_to = (brook_o * {} + brook_run) * brook_inner + brook_i; ", runs);
    if (is_even_)
      entry.write("const int brook_count = {}; ", unrolled_);
    else
      entry.write("const int brook_count = min({0} - brook_run * {1}, {1}); ", length, pass_.run);
  }

  const Call &call_;
  Pass pass_;
  cl_mem from_, to_;
  /// The length of a full run if the code is compiled for it, or else 0.
  int unrolled_ = 0;
  /// All runs are full.
  bool is_even_;
  /// The code is compiled for runs whose elements lie side by side.
  bool is_adjacent_;
  EntryPoint::Geometry geometry_;
};

/// Leaves the results in `destination`, or in a scratch buffer if that is null. Returns the buffer.
cl_mem run_passes(const Call &call, const View &input, const std::vector<Pass> &passes, cl_mem destination) {
  cl_mem from = input.storage->buffer.get();
  for (size_t i = 0; i < passes.size(); ++i) {
    const bool is_last = i + 1 == passes.size();
    cl_mem to = is_last && destination ? destination
                                       : call.device.scratch(i % 2, passes[i].results() * input.storage->type.size);
    const Event event = PassEntry(call, passes[i], from, to).launch();
    from = to;
    if (!is_last) continue;
    for (const Binding &binding : call.bindings)
      if (binding.view.storage) binding.view.storage->used_by(event.get());
  }
  return from;
}

void reduce_to_host(const Call &call, const View &input, void *result) {
  cl_event event = nullptr;
  {
    const std::scoped_lock lock(call.device.launching);
    cl_mem folded = run_passes(call, input, plan(call.kernel, input.extents, {1, 1, 1, 1}), nullptr);
    check(clEnqueueReadBuffer(call.device.queue(), folded, false, 0, input.storage->type.size, result, 0, nullptr,
                              &event),
          "read the result");
  }
  const Event owned(event);
  check(clWaitForEvents(1, &event), "read the result");
}

void reduce_to_stream(const Call &call, View input, const View &target, const Coordinates &extents) {
  const std::vector<Pass> passes = plan(call.kernel, input.extents, extents);
  if (passes.empty()) {
    // Nothing is folded, though the ranks may differ.
    input.extents = target.extents;
    input.pitches = {1, target.extents[0], target.extents[0] * target.extents[1],
                     static_cast<int>(target.count() / target.extents[3])};
    input.rank = target.rank;
    return target.copy_from(input);
  }
  const bool is_direct = target.is_whole && std::ranges::count(call.bindings, target.storage,
                                                               [](const Binding &b) { return b.view.storage; }) == 1;
  const View results = is_direct ? target : View::create(call.device, target.storage->type, target.shape());
  results.storage->prepare_write(true);
  {
    const std::scoped_lock lock(call.device.launching);
    run_passes(call, input, passes, results.storage->buffer.get());
  }
  if (!is_direct) target.copy_from(results);
}

} // namespace

void reduce(Call &call) {
  const View &given = call.find(Input)->view;
  const Binding &target = *call.find(Reduce);
  const Coordinates extents = target.host ? Coordinates{} : aligned_target(given, target.view);
  const View input = given.base == 0 && given.is_dense() ? given : given.snapshot();
  target.host ? reduce_to_host(call, input, const_cast<void *>(target.host))
              : reduce_to_stream(call, input, target.view, extents);
}

} // namespace brook::detail
