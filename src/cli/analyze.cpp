#include "analyze.h"

#include "jit/client.h"
#include "support/error.h"
#include "support/files.h"
#include "support/outputs.h"
#include "support/text.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>

namespace runnel::cli {
namespace {

std::string text_of(const std::string &path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text;
  char block[1 << 16];
  ssize_t count = file.is_open() ? 1 : -1;
  // The compiler refuses what is past its limit, and a device may have no end.
  while (count > 0 && text.size() <= compiler::limits::source_bytes &&
         (count = TEMP_FAILURE_RETRY(read(file.number(), block, sizeof block))) > 0)
    text.append(block, count);
  if (count < 0) fail(CL_INVALID_VALUE, "cannot read {}: {}", path, std::strerror(errno));
  return text;
}

analysis::Answer answer_to(analysis::Request request) {
  if (request.output != analysis::Output::Targets) request.text = text_of(request.file);
  return jit::ask(request).reply;
}

// Other compilers' code looks just like ours, so ours starts with a comment. Every target's assembler takes this form.
constexpr std::string_view assembly_mark = "/* Written by runnel analyze */\n",
                           ir_mark = "; Written by runnel analyze\n";

OutputKind kind_of(analysis::Output output) {
  using enum analysis::Output;
  switch (output) {
  case Report: return {"the analysis", {"* for * (*)\n\nkernel *, at *\n  arguments  *"}};
  case Json: return {"the JSON analysis", {"{\n  \"version\": *,\n  \"file\": *,\n  \"family\": *,\n  \"kernels\": *"}};
  case Html:
    return {"the page",
            {"<!DOCTYPE html>\n*\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
             "<title>* for *</title>\n<style>\n*"}};
  case Assembly: return {"the assembly", {"/\\* Written by runnel analyze \\*/\n*"}};
  case Ir: return {"the IR", {"; Written by runnel analyze\n*"}};
  case Targets: return {"the list of targets", {"x86: *\n\nnvidia: *"}};
  case Layout: return {"the layout", {"* on the device, at *\n  offset   size  member\n*", "* has no struct.\n"}};
  case Clangd: return {"the settings"};
  case LayoutJson: break;
  }
  return {"the JSON layout",
          {"{\n  \"structs\": \\[\n    {\n*\"padding_after\": *", "{\n  \"structs\": \\[*],\n  \"version\": 1\n}\n"}};
}

} // namespace

std::vector<std::string> take_build_options(const std::vector<std::string> &words, analysis::Request &request) {
  std::vector<std::string> files;
  bool is_value = false;
  for (const std::string &word : words) {
    (is_value || (word.size() > 1 && word[0] == '-') ? request.options : files).push_back(word);
    is_value = !is_value && (word == "-D" || word == "-U" || word == "-I" || word == "-include");
  }
  return files;
}

int ask_analyser(const analysis::Request &request, const std::string &output_file) {
  const bool to_file = !output_file.empty() && output_file != "-";
  if (to_file) require_replaceable(output_file, kind_of(request.output), {request.file, request.host_header});
  analysis::Answer answer = answer_to(request);
  std::cerr << printable(answer.messages);
  if (answer.output.empty()) return answer.status;
  if (request.output == analysis::Output::Assembly) answer.output.insert(0, assembly_mark);
  if (request.output == analysis::Output::Ir) answer.output.insert(0, ir_mark);
  std::ofstream file;
  if (to_file) file.open(output_file, replacing(output_file));
  if (!((to_file ? file : std::cout) << (!to_file && isatty(STDOUT_FILENO) ? printable(answer.output) : answer.output)
                                     << std::flush))
    fail(CL_INVALID_VALUE, "cannot write {}: {}", to_file ? output_file : "the output", std::strerror(errno));
  return answer.status;
}

} // namespace runnel::cli
