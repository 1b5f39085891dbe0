#include "devices/check/forms.h"

#include "jit/client.h"
#include "support/log.h"

#include <algorithm>

namespace runnel::check {
namespace {

bool includes(const std::vector<bool> &all, const std::vector<bool> &some) {
  return std::ranges::equal(all, some, std::greater_equal{});
}

void include(std::vector<bool> &all, const std::vector<bool> &some) {
  for (size_t index = 0; index < all.size(); ++index) all[index] = all[index] || some[index];
}

} // namespace

Forms::Forms(const compiler::Unit &unit, const compiler::KernelInfo &info, LoadForm load,
             const std::optional<ScreenOptions> &screen)
    : unit_(unit), info_(info), load_(std::move(load)),
      code_(std::make_shared<Instrumented>(jit::ask(InstrumentRequest{name(), checks(), screen}).reply)) {
  if (code_->ranges) prover_.emplace(std::move(*code_->ranges));
}

/// Each new form keeps the tests of those before it, so that changing launches soon settle on one.
const Forms::Form &Forms::form_for(const Launch &launch, const LaunchObjects &objects, std::vector<bool> switches) {
  constexpr size_t most_exact = 3;
  const std::lock_guard lock(mutex_);
  const bool is_general = !prover_ || objects.need_general_code();
  Needs needs{is_general ? std::vector<bool>(code_->test_count, true)
                         : prover_->unproved({launch.range, launch.arguments, objects.records()}),
              is_general, std::move(switches)};
  for (const Form &form : forms_)
    if (form.needs.is_general >= is_general && includes(form.needs.tests, needs.tests) &&
        includes(form.needs.switches, needs.switches))
      return form;
  if (!forms_.empty()) {
    include(needs.tests, forms_.back().needs.tests);
    include(needs.switches, forms_.back().needs.switches);
  }
  if (forms_.size() >= most_exact) needs.tests.assign(needs.tests.size(), true);
  log("kernel {} keeps {} of its {} tests{}", info_.name, std::ranges::count(needs.tests, true), needs.tests.size(),
      code_->screen ? " in its screen" : " of bounds");
  std::shared_ptr<DeviceKernel> kernel =
      load_(jit::ask(SpecialiseRequest{name(), checks(), code_->bitcode, needs, code_->screen}).reply);
  return forms_.emplace_back(std::move(needs), std::move(kernel));
}

void add_arguments(const compiler::KernelInfo &info, Launch &launch, std::span<const uint64_t> added) {
  // Side by side, a pointer to the end of one local argument would seem to belong to the next.
  for (const compiler::ArgumentInfo &argument : info.arguments) {
    if (argument.kind != compiler::ArgumentKind::Local) continue;
    uint64_t size = 0;
    std::memcpy(&size, &launch.arguments[argument.offset], sizeof size);
    ++size;
    std::memcpy(&launch.arguments[argument.offset], &size, sizeof size);
  }
  launch.arguments.resize((launch.arguments.size() + sizeof(void *) - 1) / sizeof(void *) * sizeof(void *));
  launch.arguments.insert(launch.arguments.end(), std::as_bytes(added).begin(), std::as_bytes(added).end());
}

} // namespace runnel::check
