#include "analysis/source_file.h"
#include "analysis/views.h"

#include <llvm/Support/JSON.h>

using namespace llvm;

namespace runnel::analysis {
namespace {

constexpr int format_version = 1;

void write_line(json::OStream &out, const Line &line) {
  out.attribute("file", valid_text(shown_path(line.file)));
  out.attribute("line", line.number);
}

void write_argument(json::OStream &out, const compiler::ArgumentInfo &argument) {
  constexpr const char *kinds[] = {"value", "buffer", "local", "image", "sampler"};
  constexpr const char *spaces[] = {"global", "local", "constant", "private"};
  out.attribute("name", valid_text(argument.name));
  out.attribute("type", valid_text(argument.type_name));
  out.attribute("kind", kinds[static_cast<unsigned>(argument.kind)]);
  out.attribute("address_space", spaces[argument.address_qualifier - CL_KERNEL_ARG_ADDRESS_GLOBAL]);
  out.attribute("size", argument.size);
}

void write_note(json::OStream &out, const Note &note) {
  write_line(out, note.line);
  out.attribute("column", note.column);
  out.attribute("kind", StringRef(note.kind));
  out.attribute("pattern", StringRef(note.pattern));
  if (!note.space.empty()) out.attribute("address_space", StringRef(note.space));
  if (note.stride) out.attribute("stride_bytes", note.stride);
  if (!note.detail.empty()) out.attribute("detail", note.detail);
}

template <class Items, class Write>
void write_list(json::OStream &out, StringRef key, const Items &items, Write write) {
  out.attributeArray(key, [&] {
    for (const auto &item : items) out.object([&] { write(out, item); });
  });
}

void write_region(json::OStream &out, const Vectorisation::Region &region) {
  out.attribute("lanes", region.lanes);
  out.attribute("work_items", region.work_items);
  out.attribute("layout", region.layout);
}

void write_figures(json::OStream &out, StringRef key, const std::vector<Resources::Figure> &figures) {
  if (figures.empty()) return out.attribute(key, nullptr);
  out.attributeObject(key, [&] {
    for (const Resources::Figure &figure : figures) out.attribute(figure.key, figure.value);
  });
}

void write_resources(json::OStream &out, const Resources &resources) {
  write_figures(out, "registers", resources.registers);
  write_figures(out, "spills", resources.spills);
  if (!resources.occupancy) return out.attribute("occupancy", nullptr);
  write_figures(out, "occupancy",
                {{"waves", {}, resources.occupancy->waves}, {"max_waves", {}, resources.occupancy->most_waves}});
}

void write_kernel(json::OStream &out, const KernelReport &kernel) {
  out.attribute("name", valid_text(kernel.info.name));
  write_line(out, kernel.line);
  write_list(out, "arguments", kernel.info.arguments, write_argument);
  out.attribute("private_bytes", kernel.private_bytes);
  out.attribute("unoptimised_private_bytes", kernel.info.private_bytes);
  out.attribute("local_bytes", kernel.info.local_bytes);
  out.attribute("constant_bytes", kernel.constant_bytes);
  if (kernel.resources) write_resources(out, *kernel.resources);
  if (!kernel.vectorisation) return;
  out.attribute("vector_width", kernel.vectorisation->width);
  out.attribute("reason", kernel.vectorisation->reason);
  out.attribute("assumptions", kernel.vectorisation->assumptions);
  write_list(out, "regions", kernel.vectorisation->regions, write_region);
  write_list(out, "lines", kernel.notes, write_note);
}

} // namespace

std::string as_json(const Report &report) {
  std::string text;
  raw_string_ostream stream(text);
  json::OStream out(stream, 2);
  out.object([&] {
    out.attribute("version", format_version);
    out.attribute("file", valid_text(shown_path(report.file)));
    out.attribute("target", report.target);
    out.attribute("family", StringRef(report.family));
    write_list(out, "kernels", report.kernels, write_kernel);
  });
  return text + '\n';
}

} // namespace runnel::analysis
