#include "analysis/entry.h"

#include "analysis/analyser.h"
#include "analysis/clangd_settings.h"
#include "analysis/layout/layout.h"
#include "analysis/source_file.h"
#include "analysis/target.h"
#include "analysis/views.h"

#include <fmt/core.h>

namespace runnel::analysis {
namespace {

void serve(const Request &request, Answer &answer) {
  switch (request.output) {
  case Output::Targets: answer.output = list_targets(); break;
  case Output::Clangd: answer.output = clangd_settings(request); break;
  case Output::Layout:
  case Output::LayoutJson: show_layouts(request, answer); break;
  case Output::Assembly:
  case Output::Ir: answer.output = emit_code(request, answer.messages); break;
  case Output::Report: answer.output = as_text(analyse(request, answer.messages)); break;
  case Output::Json: answer.output = as_json(analyse(request, answer.messages)); break;
  case Output::Html: answer.output = as_html(analyse(request, answer.messages)); break;
  }
}

} // namespace

Answer answer_to(const Request &request) {
  Answer answer;
  try {
    serve(request, answer);
  } catch (const std::exception &error) {
    answer = {1, {}, fmt::format("{}runnel: {}\n", answer.messages, error.what())};
  }
  return answer;
}

} // namespace runnel::analysis
