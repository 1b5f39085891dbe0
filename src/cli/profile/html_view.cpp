#include "support/text.h"
#include "views.h"

#include <fmt/format.h>

#include <sstream>

namespace runnel::cli {
namespace {

#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char style[] = {
#embed "../../support/palette.css" suffix(, )
#embed "page.css" suffix(, )
    0};

class Page {
public:
  explicit Page(const Results &results) : results_(results) {
    for (const Results::Kernel &kernel : results.kernels)
      for (const Results::Line &line : kernel.lines) {
        lines_.try_emplace(line.place, line.place, 0, line.remarks).first->second.samples += line.samples;
        samples_ += line.samples;
      }
  }

  std::string write() {
    put("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<title>Profile of {0}</title>\n<style>\n{1}</style>\n</head>\n<body>\n<h1>Profile of {0}</h1>\n",
        as_markup(results_.run.command), style);
    for (const std::vector<Row> &rows : tables_of(results_)) put_table(rows);
    for (const Results::Kernel &kernel : results_.kernels)
      if (kernel.samples) put_kernel(kernel);
    for (size_t file = 0; file < results_.files.size(); ++file) put_file(file);
    put("</body>\n</html>\n");
    return std::move(text_);
  }

private:
  template <class... Args> void put(fmt::format_string<Args...> markup, Args &&...args) {
    text_ += fmt::format(markup, std::forward<Args>(args)...);
  }
  static std::string id_of(const Results::Place &place) { return fmt::format("line-{}-{}", place.file, place.number); }

  void put_table(const std::vector<Row> &rows) {
    put("<table>\n");
    for (const Row &row : rows) {
      put("<tr>");
      for (const std::string &cell : row) put("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td", as_markup(cell));
      put("</tr>\n");
    }
    put("</table>\n");
  }

  void put_share(double share) { put("<span class=\"share\" style=\"--share: {0}\">{0}</span>", percent(share)); }

  void put_text(std::string_view text, const std::vector<profile::Remark> &remarks) {
    put("<pre>{}</pre>", as_markup(text));
    if (!remarks.empty()) put("<ul>");
    for (const profile::Remark &remark : remarks)
      put("<li{}>{}</li>", remark.is_costly ? " class=\"costly\"" : "", as_markup(remark.text));
    put("{}</div>\n", remarks.empty() ? "" : "</ul>");
  }

  void put_kernel(const Results::Kernel &kernel) {
    put("<h2>kernel {}</h2>\n<p>From {}. <b>Layout:</b> {}. <b>Why:</b> {}.</p>\n", as_markup(demangled(kernel.name)),
        counted(kernel.samples, "sample"), as_markup(kernel.layout), as_markup(kernel.reason));
    for (const Results::Line &line : hot_lines(kernel)) {
      put("<div class=\"line\">");
      put_share(kernel.share_of(line));
      line.place.number ? put("<a href=\"#{}\">{}</a>", id_of(line.place), line.place.number) : put("<span></span>");
      put_text(line.place.number ? results_.text_of(line.place) : no_line, line.remarks);
    }
  }

  void put_file(size_t file) {
    put("<h2>{}</h2>\n<p>Each share is of all kernels' samples.</p>\n", as_markup(results_.files[file].name));
    std::istringstream source(results_.files[file].text);
    Results::Place place{file, 1};
    for (std::string text; std::getline(source, text); ++place.number) {
      if (text.ends_with('\r')) text.pop_back();
      const auto sampled = lines_.find(place);
      const bool is_sampled = sampled != lines_.end();
      put("<div class=\"line\" id=\"{}\">", id_of(place));
      is_sampled ? put_share(sampled->second.samples / static_cast<double>(samples_)) : put("<span></span>");
      put("<span>{}</span>", place.number);
      put_text(text, is_sampled ? sampled->second.remarks : std::vector<profile::Remark>());
    }
  }

  const Results &results_;
  std::map<Results::Place, Results::Line> lines_;
  uint64_t samples_ = 0;
  std::string text_;
};

} // namespace

std::string as_html(const Results &results) { return Page(results).write(); }

} // namespace runnel::cli
