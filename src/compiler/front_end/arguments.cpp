#include "compiler/front_end/arguments.h"

#include "compiler/front_end/prelude.h"
#include "ir/debug_info.h"
#include "protocol/limits.h"
#include "support/settings.h"

#include <fmt/core.h>

#include <algorithm>

namespace runnel::compiler {
namespace {

using Arguments = std::vector<std::string>;

void append(Arguments &arguments, std::initializer_list<std::string_view> more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

bool contains(const std::vector<std::string> &names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void add_code_generation(Arguments &arguments, const Translation &translation) {
  // -O2 only shapes the IR: no pass runs here. Real kernels pun types and pass values that were never set.
  append(arguments, {"-O2", "-relaxed-aliasing", "-no-enable-noundef-analysis", "-cl-kernel-arg-info", "-fno-ident",
                     "-mrelocation-model", "pic"});
  // Or Clang would fold `(int)1e20f` to poison. restore_casts() takes this back.
  append(arguments, {"-fno-strict-float-cast-overflow"});
  const CodeOptions &code = translation.options.code;
  if (!code.relaxed_math) append(arguments, {"-ffp-contract=on"});
  if (!translation.options.save_temps_directory) append(arguments, {"-discard-value-names"});
  if (!code.debug_info && !ir::wants_line_tables()) return;
  // Clang leaves no trace of that option by itself.
  if (settings::check.enabled() && contains(translation.options.clang_arguments, "-cl-finite-math-only"))
    append(arguments, {"-menable-no-infs", "-menable-no-nans"});
  // The checker names variables.
  const char *kind = code.debug_info ? "unused-types" : settings::check.enabled() ? "limited" : "line-tables-only";
  append(arguments,
         {fmt::format("-debug-info-kind={}", kind), "-gembed-source", "-dwarf-version=4", "-debugger-tuning=gdb"});
}

void add_dialect(Arguments &arguments, const Dialect &dialect, unsigned version) {
  std::string supported = "-cl-ext=-all";
  if (version < 120) supported += ",+cl_clang_storage_class_specifiers,+__cl_clang_variadic_functions";
  // Clang defines only the names that it knows, and few of those before OpenCL C 2.0.
  for (const std::string &extension : dialect.extensions) {
    supported += ",+" + extension;
    append(arguments, {"-D", extension});
  }
  for (const std::string &feature : dialect.features) {
    supported += ",+" + feature;
    if (version >= 300 || feature.starts_with("__opencl_c_integer_dot_product") ||
        (version >= 200 && feature.starts_with("__opencl_c_ext_")))
      append(arguments, {"-D", feature});
  }
  arguments.push_back(supported);

  append(arguments, {"-D__OPENCL_VERSION__=310", "-DCL_VERSION_3_1=310"});
  if (version == 310) append(arguments, {"-D__runnel_opencl_c_3_1"});
  if (!contains(dialect.features, "__opencl_c_images")) append(arguments, {"-U__IMAGE_SUPPORT__"});
  // Code that sees these takes the compiler for Intel's, or for one that makes SPIR.
  append(arguments, {"-U__SPIR", "-U__SPIR__", "-U__SPIR64", "-U__SPIR64__"});
}

void add_diagnostics(Arguments &arguments, const Options &options) {
  append(arguments, {"-ferror-limit", "20", "-fno-diagnostics-show-line-numbers", "-disable-pragma-debug-crash",
                     "-Wno-unknown-warning-option"});
  // Hosts often count the terminator in a string's length.
  append(arguments, {"-Wno-null-character"});
  // Other drivers' compilers only warn of these. The last is about `a < b < c`, which is valid C.
  if (!contains(options.clang_arguments, "-Werror"))
    append(arguments, {"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
                       "-Wno-error=parentheses"});
  // SourceGuard has the real limit, and the clearer message.
  append(arguments, {"-fbracket-depth", std::to_string(2 * limits::bracket_depth)});
}

} // namespace

std::vector<std::string> clang_arguments(const Translation &translation) {
  const Options &options = translation.options;
  const unsigned version = std::min(options.language_version, 300U); // 3.1 only adds what extensions have already.
  Arguments arguments;
  append(arguments,
         {"-triple", "spir64-unknown-unknown", fmt::format("-cl-std=CL{}.{}", version / 100, version / 10 % 10),
          "-fdeclare-opencl-builtins", "-nostdsysteminc", "-nobuiltininc"});
  for (const PreludeFile &file : prelude()) append(arguments, {"-include", file.path});
  add_code_generation(arguments, translation);
  add_dialect(arguments, translation.dialect, options.language_version);
  add_diagnostics(arguments, options);
  // Embedded headers lie over the working directory, and come before the program's own -I.
  if (!translation.headers.empty()) append(arguments, {"-I."});
  arguments.insert(arguments.end(), options.clang_arguments.begin(), options.clang_arguments.end());
  append(arguments, {"-I.", "-x", "cl", source_name});
  return arguments;
}

} // namespace runnel::compiler
