#include "analysis/source_file.h"
#include "analysis/views.h"
#include "support/text.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <set>

namespace runnel::analysis {
namespace {

#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char style[] = {
#embed "../support/palette.css" suffix(, )
#embed "page.css" suffix(, )
    0};
constexpr char script[] = {
#embed "page.js" suffix(, )
    0};

class Page {
public:
  explicit Page(const Report &report) : report_(report) {
    for (const KernelReport &kernel : report.kernels) {
      for (const auto &[line, remarks] : remarks_by_line(kernel))
        for (const auto &remark : remarks)
          if (!llvm::is_contained(remarks_[line], remark)) remarks_[line].push_back(remark);
      for (const AssemblyLine &line : kernel.assembly)
        if (has_source(line.from)) with_code_.insert(line.from);
    }
  }

  std::string write() {
    const std::string title = as_markup(fmt::format("{} for {}", shown_path(report_.file), report_.target));
    put("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
        "<title>{0}</title>\n<style>\n{1}</style>\n</head>\n<body>\n<header>\n<h1>{0}</h1>\n",
        title, style);
    for (const auto &[index, kernel] : llvm::enumerate(report_.kernels)) put_summary(kernel, index);
    put("</header>\n<main>\n<section id=\"source\" aria-label=\"Source\">\n");
    put_source(report_.file);
    for (const std::string &file : llvm::make_first_range(report_.sources))
      if (file != report_.file) put_source(file);
    put("</section>\n<section id=\"assembly\" aria-label=\"Assembly\">\n");
    for (const auto &[index, kernel] : llvm::enumerate(report_.kernels)) put_assembly(kernel, index);
    put("</section>\n</main>\n<script>\n{}</script>\n</body>\n</html>\n", script);
    return std::move(text_);
  }

private:
  template <class... Args> void put(fmt::format_string<Args...> markup, Args &&...args) {
    text_ += fmt::format(markup, std::forward<Args>(args)...);
  }

  bool has_source(const Line &line) const { return line.number && line.number <= report_.sources.at(line.file).size(); }
  std::string key_of(const Line &line) const {
    return fmt::format("{}-{}", std::distance(report_.sources.begin(), report_.sources.find(line.file)), line.number);
  }

  void put_summary(const KernelReport &kernel, size_t index) {
    put("<details{}><summary>kernel <b>{}</b> <a href=\"#kernel-{}\">assembly</a></summary><dl>\n",
        index ? "" : " open", as_markup(demangled(kernel.info.name)), index);
    for (const Fact &fact : facts_of(kernel))
      put("<dt>{}</dt><dd>{}</dd>\n", as_markup(fact.label), as_markup(fact.text));
    put("</dl></details>\n");
  }

  void put_source(const std::string &file) {
    put("<h2>{}</h2>\n", as_markup(shown_path(file)));
    for (Line line{file, 1}; const std::string &text : report_.sources.at(file)) {
      const std::string key = key_of(line);
      if (with_code_.contains(line))
        put("<div id=\"source-{0}\" data-line=\"{0}\"><a href=\"#code-{0}\">{1}</a>", key, line.number);
      else
        put("<div><span>{}</span>", line.number);
      put("<pre>{}</pre>", as_markup(text));
      if (const auto found = remarks_.find(line); found != remarks_.end()) put_remarks(found->second);
      put("</div>\n");
      ++line.number;
    }
  }

  void put_remarks(const std::vector<std::pair<std::string, bool>> &remarks) {
    put("<ul>");
    for (const auto &[remark, is_costly] : remarks)
      put("<li{}>{}</li>", is_costly ? " class=\"costly\"" : "", as_markup(remark));
    put("</ul>");
  }

  void put_assembly(const KernelReport &kernel, size_t index) {
    put("<h2 id=\"kernel-{}\">{}</h2>\n", index, as_markup(demangled(kernel.info.name)));
    for (auto line = kernel.assembly.begin(); line != kernel.assembly.end();) {
      const Line &from = line->from;
      if (has_source(from))
        put("<div{} data-line=\"{}\"><a href=\"#source-{}\">{}</a><pre>",
            anchored_.insert(from).second ? " id=\"code-" + key_of(from) + '"' : "", key_of(from), key_of(from),
            from.number);
      else
        put("<div><span></span><pre>");
      for (; line != kernel.assembly.end() && line->from == from; ++line) put("{}\n", as_markup(line->text));
      put("</pre></div>\n");
    }
  }

  const Report &report_;
  std::map<Line, std::vector<std::pair<std::string, bool>>> remarks_;
  std::set<Line> with_code_, anchored_;
  std::string text_;
};

} // namespace

std::string as_html(const Report &report) { return Page(report).write(); }

} // namespace runnel::analysis
