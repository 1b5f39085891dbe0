#include "capture/replay/parameters.h"

#include "capture/format/codec.h"
#include "capture/replay/player.h"
#include "capture/source/members.h"

#include <algorithm>

namespace runnel::capture {
namespace {

using Kind = Field::Kind;
constexpr uint64_t field_limit = 1 << 16;

struct BuiltIn {
  std::string name;
  Kind kind;
  uint64_t scalar_size, lanes;
  uint64_t size() const { return scalar_size * (lanes == 3 ? 4 : lanes); }
};

const std::vector<BuiltIn> &built_ins() {
  static const std::vector<BuiltIn> all = [] {
    const BuiltIn scalars[] = {{"char", Kind::Signed, 1},     {"uchar", Kind::Unsigned, 1}, {"short", Kind::Signed, 2},
                               {"ushort", Kind::Unsigned, 2}, {"int", Kind::Signed, 4},     {"uint", Kind::Unsigned, 4},
                               {"long", Kind::Signed, 8},     {"ulong", Kind::Unsigned, 8}, {"half", Kind::Real, 2},
                               {"float", Kind::Real, 4},      {"double", Kind::Real, 8}};
    std::vector<BuiltIn> types;
    for (const BuiltIn &scalar : scalars)
      for (const uint64_t lanes : {1, 2, 3, 4, 8, 16})
        types.push_back(
            {scalar.name + (lanes > 1 ? std::to_string(lanes) : ""), scalar.kind, scalar.scalar_size, lanes});
    return types;
  }();
  return all;
}

void add_fields(std::vector<Field> &fields, const BuiltIn &type, uint64_t offset, const std::string &path) {
  for (uint64_t lane = 0; lane < type.lanes; ++lane) {
    const std::string name = type.lanes == 1   ? ""
                             : type.lanes <= 4 ? std::string{'.', "xyzw"[lane]}
                                               : fmt::format(".s{:x}", lane);
    fields.push_back({type.kind, offset + lane * type.scalar_size, type.scalar_size, path + name});
  }
}

void add_unknown(std::vector<Field> &fields, uint64_t offset, uint64_t size, const std::string &path) {
  const uint64_t word = size % 4 ? 1 : 4;
  for (uint64_t at = 0; at < size; at += word)
    fields.push_back({Kind::Unknown, offset + at, word, size == word ? path : fmt::format("{}+{}", path, at)});
}

/// For the whole and then each member: its offset, its size, and its place in `built_ins` from 1.
std::string probe_source(const std::string &type, const std::vector<Member> &members) {
  std::string source =
      "\n\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  const auto overload = [&](const std::string &name, size_t code) {
    source += fmt::format("static int __attribute__((overloadable)) runnel_code(const volatile {} *runnel_p) "
                          "{{ return {}; }}\n",
                          name, code);
  };
  overload("void", 0);
  for (size_t i = 0; i < built_ins().size(); ++i) overload(built_ins()[i].name, i + 1);
  source += fmt::format("__kernel void runnel_probe(__global ulong *runnel_out) {{\n  {} runnel_x;\n", type);
  for (const Member &member : members) {
    std::string first = member.path;
    for (unsigned i = 0; i < member.dimensions; ++i) first += "[0]";
    source += fmt::format("  *runnel_out++ = (char *)&runnel_x{0} - (char *)&runnel_x;\n"
                          "  *runnel_out++ = sizeof runnel_x{0};\n  *runnel_out++ = runnel_code(&runnel_x{1});\n",
                          member.path, first);
  }
  return source + "}\n";
}

std::optional<std::vector<Triple>> probe(Target &target, Program program, size_t unit, const std::string &type,
                                         const std::vector<Member> &members) try {
  std::vector<Triple> answers(members.size());
  const uint64_t size = answers.size() * sizeof(Triple);
  Data &text = program.units[unit].files[0].text;
  text = Data::of(text.bytes + probe_source(type, members));
  const Snapshot snapshot{.program = std::move(program),
                          .kernel = "runnel_probe",
                          .launch = {.range = {1, {}, {1}}, .arguments = {{Argument::Kind::Memory, 1}}},
                          .memories = {{.id = 1, .size = size}},
                          .roots = {1},
                          .inputs = {std::string(size, '\0')}};
  std::memcpy(answers.data(), run_alone(target, snapshot)[0].data(), size);
  return answers;
} catch (const Error &) {
  return std::nullopt;
}

/// Space that alignment does not explain may hold a member that the text hid, so it is not padding.
void lay_out(Parameter &parameter, const std::vector<Member> &members, const std::vector<Triple> &answers) {
  const uint64_t size = parameter.element_size = answers[0][1];
  if (answers[0][2]) return add_fields(parameter.element, built_ins().at(answers[0][2] - 1), 0, "");
  if (size > field_limit) return;
  uint64_t done = 0, widest = 1;
  const auto skip_to = [&](uint64_t offset, uint64_t alignment) {
    if (offset >= done + alignment) add_unknown(parameter.element, done, offset - done, fmt::format("+{}", done));
  };
  for (size_t i = 1; i < members.size(); ++i) {
    const auto [offset, bytes, code] = answers[i];
    const uint64_t stride = code ? built_ins().at(code - 1).size() : std::min<uint64_t>(bytes, 16);
    skip_to(offset, stride);
    if (!code) add_unknown(parameter.element, offset, bytes, members[i].path);
    for (uint64_t index = 0; code && index < bytes / stride; ++index)
      add_fields(parameter.element, built_ins()[code - 1], offset + index * stride,
                 members[i].dimensions ? fmt::format("{}[{}]", members[i].path, index) : members[i].path);
    done = offset + bytes;
    widest = std::max(widest, stride);
  }
  skip_to(size, widest);
}

void find_element(Parameter &parameter, Target &target, const Program &program) {
  const std::string type = parameter.type_name.substr(0, parameter.type_name.find_last_not_of("* ") + 1);
  if (const auto known = std::ranges::find(built_ins(), type, &BuiltIn::name); known != built_ins().end()) {
    parameter.element_size = known->size();
    return add_fields(parameter.element, *known, 0, "");
  }
  for (size_t unit = 0; unit < program.units.size() && type != "void"; ++unit) {
    std::vector<Member> members = members_of(program.units[unit], type);
    members.insert(members.begin(), Member{});
    auto answers = probe(target, program, unit, type, members);
    if (!answers && members.size() > 1) {
      members.resize(1);
      answers = probe(target, program, unit, type, members);
    }
    if (answers) return lay_out(parameter, members, *answers);
  }
}

} // namespace

std::vector<Parameter> parameters_of(Target &target, const Snapshot &snapshot) {
  const Owned<cl_kernel> kernel = Target::kernel(target.program(snapshot.program), snapshot.kernel);
  std::vector<Parameter> parameters(snapshot.launch.arguments.size());
  for (cl_uint index = 0; index < parameters.size(); ++index) {
    Parameter &parameter = parameters[index];
    parameter.name = info_text(clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_NAME);
    parameter.type_name = info_text(clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_TYPE_NAME);
    parameter.is_const =
        info<cl_kernel_arg_type_qualifier>(clGetKernelArgInfo, kernel.get(), index, CL_KERNEL_ARG_TYPE_QUALIFIER) &
        CL_KERNEL_ARG_TYPE_CONST;
    if (!snapshot.launch.arguments[index].object || !parameter.type_name.ends_with('*')) continue;
    const Parameter &first = *std::ranges::find(parameters, parameter.type_name, &Parameter::type_name);
    if (first.element_size)
      std::tie(parameter.element_size, parameter.element) = std::tie(first.element_size, first.element);
    else
      find_element(parameter, target, snapshot.program);
  }
  return parameters;
}

} // namespace runnel::capture
