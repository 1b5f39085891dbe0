#include "compiler/compiler.h"

#include "compiler/unit_modules.h"
#include "ir/debug_info.h"
#include "protocol/binary.h"
#include "protocol/cache_folder.h"
#include "protocol/digest.h"
#include "protocol/limits.h"
#include "protocol/serial.h"
#include "support/files.h"
#include "support/settings.h"

#include <filesystem>

namespace runnel::compiler {
namespace {

using Units = std::span<const std::shared_ptr<const Unit>>;

std::string with_extra_options(std::string_view options) {
  return fmt::format("{} {}", options, settings::build_options.text());
}

std::string working_directory() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

/// One call of an entry point, which turns failures into a log.
class Job {
public:
  Job(const BuildRequest &request, wire::Provenance &provenance)
      : request_(request), provenance_(provenance), option_text_(with_extra_options(request.options)) {}

  Result run() {
    const Units inputs = request_.inputs;
    const Step step = request_.step;
    try {
      options_ = parse_options(option_text_, step);
      if (!request_.spirv.bytes.empty())
        return finish(unit_from_spirv(request_, options_, binary_type(), notes_.log), options_.code);
      if (step != Step::Link && inputs.empty()) return from_source();
      if (step == Step::Link || inputs[0]->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE) return from_objects(inputs);
      return finish(verify_executable(*inputs[0], request_.dialect, notes_.log), inputs[0]->options);
    } catch (const Error &error) {
      const bool is_failure =
          error.code() == CL_OUT_OF_RESOURCES || (error.code() == CL_INVALID_BINARY && step == Step::Link);
      return {is_failure ? failure_code(step) : error.code(), fmt::format("{}error: {}\n", notes_.log, error.what())};
    }
  }

private:
  cl_program_binary_type binary_type() const {
    return request_.step == Step::Build ? CL_PROGRAM_BINARY_TYPE_EXECUTABLE : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  }

  Result from_source() {
    const std::string &source = request_.source;
    require(source.size() <= limits::source_bytes, failure_code(request_.step),
            "the source has {} bytes, and the limit is {} MiB", source.size(), limits::source_bytes / limits::mebibyte);
    Translation translation{source, request_.headers, options_, request_.dialect};
    if (options_.code.debug_info || ir::wants_line_tables()) provenance_.working_directory = working_directory();
    if (options_.code.debug_info) {
      // If the copy goes, the next build must make it again.
      const std::string &kept = translation.source_path = cache_folder::keep_source(source_name, source).value_or("");
      provenance_.files.push_back({kept, FileState::at(kept).fingerprint()});
      if (kept.empty()) provenance_.is_repeatable = false;
    }
    save_temp(".cl", [&] { return source; });
    return finish(unit_from_source(translation, binary_type(), notes_), options_.code);
  }

  Result from_objects(Units inputs) {
    require(!inputs.empty(), CL_INVALID_VALUE, "there is no program to link");
    const cl_program_binary_type type =
        options_.create_library ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return finish(link_units(inputs, type, request_.dialect, notes_.log), linked_options(inputs));
  }

  /// A relaxation holds for the whole program only if all its parts allow it. Libraries are left as they were made.
  CodeOptions linked_options(Units inputs) const {
    CodeOptions linked{.optimise = options_.code.optimise, .flush_denormals = true, .relaxed_math = true};
    for (const auto &input : inputs) {
      const bool may_relax = input->type != CL_PROGRAM_BINARY_TYPE_LIBRARY;
      linked.optimise &= input->options.optimise;
      linked.debug_info |= input->options.debug_info;
      linked.flush_denormals &= input->options.flush_denormals || (may_relax && options_.code.flush_denormals);
      linked.relaxed_math &= input->options.relaxed_math || (may_relax && options_.code.relaxed_math);
      if (linked.save_temps_prefix.empty()) linked.save_temps_prefix = input->options.save_temps_prefix;
    }
    return linked;
  }

  Result finish(std::optional<Unit> unit, CodeOptions code) {
    if (!unit)
      return {failure_code(request_.step), notes_.log.empty() ? "error: the compiler gave no reason\n" : notes_.log};
    if (options_.save_temps_directory) code.save_temps_prefix = temps_prefix();
    save_temp(".ll", [&] { return disassemble(*unit); });
    if (notes_.reads_clock || !code.save_temps_prefix.empty()) provenance_.is_repeatable = false;
    for (const auto &[path, state] : notes_.files) provenance_.files.push_back({path, state.fingerprint()});
    unit->options = std::move(code);
    return {CL_SUCCESS, notes_.log, seal(std::move(*unit))};
  }

  std::string temps_prefix() const {
    serial::Writer fields;
    fields(request_, option_text_);
    const auto folder = std::filesystem::path(working_directory()) / *options_.save_temps_directory;
    return folder / ("runnel-" + to_hex(digest_of(fields.bytes)).substr(0, 8));
  }

  void save_temp(std::string_view extension, auto contents) {
    if (!options_.save_temps_directory) return;
    const std::filesystem::path path = temps_prefix().append(extension);
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    const auto text = contents();
    try {
      replace_file(path, text);
    } catch (const Error &error) {
      notes_.log += fmt::format("warning: {}\n", error.what());
    }
  }

  const BuildRequest &request_;
  wire::Provenance &provenance_;
  std::string option_text_;
  Options options_;
  TranslationNotes notes_;
};

} // namespace

Result make_unit(const BuildRequest &request, wire::Provenance &provenance) {
  Result result = Job(request, provenance).run();
  if (!result.unit) provenance.is_repeatable = false;
  return result;
}

} // namespace runnel::compiler
