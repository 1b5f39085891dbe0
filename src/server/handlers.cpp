// Every request that the compiler serves. For a new one, write a `handle` and add it to the list in `answer`.
#include "server/handlers.h"

#include "analysis/entry.h"
#include "compiler/compiler.h"
#include "instrument/instrument.h"
#include "server/explanation.h"
#include "server/line_tables.h"
#include "simplify/simplify.h"
#include "targets/cpu/codegen.h"
#include "targets/cpu/host_target.h"
#include "targets/nvptx/ptx_target.h"

#include <algorithm>

namespace runnel::server {
namespace {

using wire::Provenance;

const compiler::KernelInfo &info_of(const compiler::KernelName &kernel) {
  const auto found = std::ranges::find(kernel.unit->kernels, kernel.name, &compiler::KernelInfo::name);
  require(found != kernel.unit->kernels.end(), CL_INVALID_KERNEL_NAME, "the program has no kernel '{}'", kernel.name);
  return *found;
}

bool saves_temps(const compiler::KernelName &kernel) { return !kernel.unit->options.save_temps_prefix.empty(); }

auto handle(const compiler::BuildRequest &request, Provenance &provenance) {
  return compiler::make_unit(request, provenance);
}

auto handle(const compiler::SizeRequest &request, Provenance &) {
  return cpu::count_instructions(*request.kernel.unit, info_of(request.kernel));
}

auto handle(const cpu::TargetRequest &request, Provenance &) {
  const auto target = cpu::HostTarget::of(request.processor);
  return cpu::TargetRequest::Reply{target.is_narrowed, target.simd.vector_bytes};
}

auto handle(const cpu::KernelRequest &request, Provenance &provenance) {
  // Debuggable code is quick to make, and names files that may not last.
  provenance.is_repeatable = !request.facts.debuggable && !saves_temps(request.kernel);
  const auto target = cpu::HostTarget::of(request.processor);
  const cpu::TargetScope scope(target);
  return cpu::generate_kernel(*request.kernel.unit, info_of(request.kernel), request.facts);
}

auto handle(const cpu::VariablesRequest &request, Provenance &) {
  const auto target = cpu::HostTarget::of(request.processor);
  const cpu::TargetScope scope(target);
  return cpu::generate_variables(*request.unit);
}

auto handle(const gpu::PtxRequest &request, Provenance &provenance) {
  provenance.is_repeatable = !saves_temps(request.kernel);
  return gpu::generate_kernel(*request.kernel.unit, info_of(request.kernel), request.facts,
                              *cuda::make_target(request.ptx.architecture, request.ptx.version));
}

auto handle(const gpu::ProgramRequest &request, Provenance &) {
  return gpu::ProgramRequest::Reply{gpu::generate_variables(*request.unit), gpu::has_inline_assembly(*request.unit)};
}

auto handle(const check::InstrumentRequest &request, Provenance &) {
  return check::instrument(*request.kernel.unit, info_of(request.kernel), request.checks, request.screen);
}

auto handle(const check::SpecialiseRequest &request, Provenance &) {
  return check::specialise(request, info_of(request.kernel));
}

auto handle(const profile::ExplanationRequest &request, Provenance &) {
  const auto target = cpu::HostTarget::of(request.code.request.processor);
  const cpu::TargetScope scope(target);
  return explain(request, info_of(request.code.request.kernel));
}

auto handle(const KernelLinesRequest &request, Provenance &) { return kernel_lines(request.object, request.address); }
auto handle(const HostLinesRequest &request, Provenance &) { return host_lines(request.path, request.address); }
auto handle(const analysis::Request &request, Provenance &) { return analysis::answer_to(request); }
auto handle(const simplify::EditsRequest &request, Provenance &) { return simplify::answer_to(request); }
auto handle(const simplify::ProbeRequest &request, Provenance &) { return simplify::answer_to(request); }
auto handle(const simplify::TidyRequest &request, Provenance &) { return simplify::answer_to(request); }
auto handle(const simplify::ExpandRequest &request, Provenance &) { return simplify::answer_to(request); }

template <class Request> std::string serve(compiler::serial::Reader &reader) {
  Request request;
  reader(request);
  Provenance provenance;
  const typename Request::Reply reply = handle(request, provenance);
  compiler::Digest none{};
  compiler::serial::Writer writer{.last_unit = &none};
  writer(provenance, reply);
  return std::move(writer.bytes);
}

template <class... Requests> std::string serve_one_of(compiler::serial::Reader &reader) {
  std::string name;
  reader(name);
  for (const auto &[known, function] : {std::pair{Requests::name, &serve<Requests>}...})
    if (name == known) return function(reader);
  internal_error("the compiler knows no request called " + name);
}

} // namespace

std::string answer(compiler::serial::Reader &request) {
  return serve_one_of<compiler::BuildRequest, compiler::SizeRequest, cpu::TargetRequest, cpu::KernelRequest,
                      cpu::VariablesRequest, gpu::PtxRequest, gpu::ProgramRequest, check::InstrumentRequest,
                      check::SpecialiseRequest, KernelLinesRequest, HostLinesRequest, analysis::Request,
                      profile::ExplanationRequest, simplify::EditsRequest, simplify::ProbeRequest,
                      simplify::TidyRequest, simplify::ExpandRequest>(request);
}

} // namespace runnel::server
