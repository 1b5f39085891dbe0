#include "capture/extract/c_program.h"

#include "capture/format/codec.h"
#include "capture/format/geometry.h"
#include "capture/replay/stage.h"
#include "capture/source/portable.h"
#include "support/text.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace runnel::capture {
namespace {

constexpr char support[] = {
#embed "support.c.in"
};

constexpr size_t data_bytes_per_line = 32;
/// A piece of data ends where this many bytes need not be stored.
constexpr size_t piece_gap = 32;

/// What turns `base` into `bytes`. An empty base is zeros.
std::string pieces(std::string_view bytes, std::string_view base) {
  const auto differs = [&](size_t at) { return bytes[at] != (base.empty() ? '\0' : base[at]); };
  std::string text = "{\n";
  for (size_t begin = 0; begin < bytes.size(); ++begin) {
    if (!differs(begin)) continue;
    size_t end = begin + 1;
    for (size_t at = end; at < std::min(bytes.size(), end + piece_gap); ++at)
      if (differs(at)) end = at + 1;
    text += fmt::format("  {{{}, {},{}}},\n", begin, end - begin,
                        string_literals(bytes.substr(begin, end - begin), data_bytes_per_line));
    begin = end;
  }
  return text + "  {0, 0, NULL}};\n";
}

std::string list(const Triple &values) { return fmt::format("{{{}, {}, {}}}", values[0], values[1], values[2]); }

const char *flag_name(const Memory &memory) {
  const cl_mem_flags flags = access_flags(memory);
  return flags == CL_MEM_READ_ONLY ? "CL_MEM_READ_ONLY" : flags == CL_MEM_WRITE_ONLY ? "CL_MEM_WRITE_ONLY" : "0";
}

class Generator {
public:
  explicit Generator(const Reproducer &reproducer) : given_(reproducer), snapshot_(reproducer.snapshot) {}

  std::string generate() {
    line("if (argc > 1 ? !open_device(argv[1]) : !open_device({}) && !open_device(\"\")) CHECK(CL_DEVICE_NOT_FOUND);",
         string_literal(given_.platform));
    build();
    for (const Memory &memory : snapshot_.memories) create(memory);
    for (size_t root = 0; root < snapshot_.roots.size(); ++root) upload(root);
    if (!snapshot_.kernel.empty()) launch();
    line("size_t wrong = 0;");
    if (snapshot_.roots.empty()) line("(void)assemble, (void)compare; /* There is no memory to use them on. */");
    for (size_t root = 0; root < snapshot_.roots.size(); ++root) verify(root);
    line("printf(wrong ? \"FAIL: %zu wrong values\\n\" : \"PASS: %zu wrong values\\n\", wrong);");
    line("return wrong != 0;");
    return heading() + std::string(support, sizeof support) + sources_ + data_ +
           "\nint main(int argc, char **argv) {\n" + main_ + "}\n";
  }

private:
  template <class... Args> void line(fmt::format_string<Args...> format, Args &&...args) {
    main_ += "  " + fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  template <class... Args> void created(fmt::format_string<Args...> format, Args &&...args) {
    line(format, std::forward<Args>(args)...);
    line("CREATED();");
  }

  std::string heading() const {
    std::string symptom = given_.symptom;
    std::ranges::replace_if(
        symptom, [](char c) { return c < ' ' || c > '~' || c == '*' || c == '\\' || c == '?'; }, ' ');
    const bool has_spirv = snapshot_.program.form == Program::Form::Intermediate || !snapshot_.program.modules.empty();
    const bool svm = std::ranges::count(snapshot_.memories, Memory::Kind::Svm, &Memory::kind);
    return fmt::format(
        "/* One OpenCL launch, with its data and the results that it should give.\n * {}\n *\n"
        " *   cc reproducer.c -o reproducer -lOpenCL\n *   ./reproducer [PART OF A PLATFORM OR DEVICE NAME]\n"
        " *\n * It exits with 0 if the results are right, 1 if they are wrong, and 2 if a call fails. */\n"
        "#define CL_TARGET_OPENCL_VERSION {}\n#define CL_USE_DEPRECATED_OPENCL_1_2_APIS\n",
        symptom,
        has_spirv ? 220
        : svm     ? 200
                  : 120);
  }

  void create_program(const std::string &name, const std::string &text) {
    sources_ += fmt::format("\nstatic const char *{}_source ={};\n", name, string_literals(text));
    created("cl_program {0} = clCreateProgramWithSource(context, 1, &{0}_source, NULL, &status);", name);
  }

  void compile(const std::string &name, const PortableUnit &unit) {
    std::string programs, names;
    for (size_t i = 0; i < unit.headers.size(); ++i) {
      create_program(fmt::format("{}_header{}", name, i), unit.headers[i].text);
      programs += fmt::format("{}_header{}, ", name, i);
      names += string_literal(unit.headers[i].name) + ", ";
    }
    create_program(name, unit.source_with_preamble());
    if (!programs.empty()) {
      line("cl_program {}_headers[] = {{{}}};", name, programs);
      line("const char *{}_names[] = {{{}}};", name, names);
    }
    line("check_build(clCompileProgram({0}, 1, &device, {1}, {2}, {3}, NULL, NULL), {0});", name,
         string_literal(unit.options), unit.headers.size(),
         programs.empty() ? "NULL, NULL" : fmt::format("{0}_headers, {0}_names", name));
  }

  /// Gives its options.
  std::string create_program(const std::string &name, const Module &module) {
    const std::string &code = module.code.bytes;
    sources_ += fmt::format("\nstatic const char {}_spirv[] ={};\n", name, string_literals(code, data_bytes_per_line));
    created("cl_program {0} = clCreateProgramWithIL(context, {0}_spirv, {1}, &status);", name, code.size());
    for (const auto &[constant, value] : module.specialisations)
      line("CHECK(clSetProgramSpecializationConstant({}, {}, {}, {}));", name, constant, value.size(),
           string_literal(value));
    return portable_options(module.options, given_.same_platform);
  }

  void build_whole(const std::string &options) {
    line("check_build(clBuildProgram(program, 1, &device, {}, NULL, NULL), program);", string_literal(options));
  }

  void build() {
    const Program &program = snapshot_.program;
    require(program.form != Program::Form::Binary, bad_input, "the recording does not have this program's source");
    if (program.form == Program::Form::Intermediate) return build_whole(create_program("program", module_of(program)));
    if (program.form == Program::Form::Built)
      if (const PortableUnit only(program.units[0], snapshot_.prelude, given_.same_platform); only.headers.empty()) {
        create_program("program", only.source_with_preamble());
        return build_whole(only.options);
      }
    std::string parts;
    for (size_t i = 0; i < program.modules.size(); ++i) {
      const std::string options = create_program(fmt::format("module{}", i), program.modules[i]);
      line("check_build(clCompileProgram(module{0}, 1, &device, {1}, 0, NULL, NULL, NULL, NULL), module{0});", i,
           string_literal(options));
      parts += fmt::format("module{}, ", i);
    }
    for (size_t i = 0; i < program.units.size(); ++i) {
      compile(fmt::format("part{}", i), {program.units[i], snapshot_.prelude, given_.same_platform});
      parts += fmt::format("part{}, ", i);
    }
    line("cl_program parts[] = {{{}}};", parts);
    line("cl_program program = clLinkProgram(context, 1, &device, {}, {}, parts, NULL, NULL, &status);",
         string_literal(portable_options(program.options, given_.same_platform)),
         program.units.size() + program.modules.size());
    line("check_build(status, program);");
  }

  void create_image(const Memory &memory) {
    const cl_image_desc shape = image_description(memory.image);
    line("cl_image_format format{} = {{{:#x}, {:#x}}};", memory.id, memory.image.channel_order,
         memory.image.channel_type);
    line("cl_image_desc shape{} = {{.image_type = {:#x}, .image_width = {}, .image_height = {}, .image_depth = {},\n"
         "      .image_array_size = {}, .image_row_pitch = {}}};",
         memory.id, shape.image_type, shape.image_width, shape.image_height, shape.image_depth, shape.image_array_size,
         shape.image_row_pitch);
    if (memory.parent) line("shape{}.buffer = memory{};", memory.id, memory.parent);
    created("cl_mem memory{0} = clCreateImage(context, {1}, &format{0}, &shape{0}, NULL, &status);", memory.id,
            flag_name(memory));
  }

  void create(const Memory &memory) {
    if (is_image(memory)) return create_image(memory);
    if (memory.parent) {
      line("cl_buffer_region region{} = {{{}, {}}};", memory.id, memory.offset, memory.size);
      return created(
          "cl_mem memory{0} = clCreateSubBuffer(memory{1}, {2}, CL_BUFFER_CREATE_TYPE_REGION, &region{0}, &status);",
          memory.id, memory.parent, flag_name(memory));
    }
    if (memory.kind != Memory::Kind::Svm)
      return created("cl_mem memory{} = clCreateBuffer(context, {}, {}, NULL, &status);", memory.id, flag_name(memory),
                     memory.size);
    line("char *shared{} = (char *)clSVMAlloc(context, CL_MEM_READ_WRITE, {}, 0);", memory.id, memory.size);
    created("cl_mem memory{0} = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, {1}, shared{0}, &status);", memory.id,
            memory.size);
  }

  void transfer(const char *verb, const Memory &memory, const std::string &bytes) {
    if (is_image(memory))
      line("CHECK(clEnqueue{}Image(queue, memory{}, CL_TRUE, (size_t[]){{0, 0, 0}}, (size_t[]){}, 0, 0, {}, 0, NULL, "
           "NULL));",
           verb, memory.id, list(memory.image.extent), bytes);
    else
      line("CHECK(clEnqueue{}Buffer(queue, memory{}, CL_TRUE, 0, {}, {}, 0, NULL, NULL));", verb, memory.id,
           memory.size, bytes);
  }

  void upload(size_t root) {
    const Memory &memory = *snapshot_.memory(snapshot_.roots[root]);
    data_ += fmt::format("\nstatic const piece input{}[] = {}", memory.id, pieces(snapshot_.inputs[root], {}));
    line("char *bytes{0} = assemble({1}, input{0}, NULL);", memory.id, memory.size);
    transfer("Write", memory, fmt::format("bytes{}", memory.id));
  }

  void set_argument(size_t index, const Argument &argument) {
    const auto set = [&](const std::string &size_and_value) {
      line("CHECK(clSetKernelArg(kernel, {}, {}));", index, size_and_value);
    };
    switch (argument.kind) {
    case Argument::Kind::Value:
      return set(fmt::format("{}, {}", argument.value.size(), string_literal(argument.value)));
    case Argument::Kind::NoValue: return set(fmt::format("{}, NULL", argument.number));
    case Argument::Kind::Memory: return set(fmt::format("sizeof(cl_mem), &memory{}", argument.object));
    case Argument::Kind::Sampler: return set(fmt::format("sizeof(cl_sampler), &sampler{}", argument.object));
    case Argument::Kind::SvmPointer:
      if (!argument.object) return set("sizeof(cl_mem), NULL");
      line("CHECK(clSetKernelArgSVMPointer(kernel, {}, shared{} + {}));", index, argument.object, argument.number);
    }
  }

  void launch() {
    for (const Sampler &sampler : snapshot_.samplers)
      created("cl_sampler sampler{} = clCreateSampler(context, {:d}, {:#x}, {:#x}, &status);", sampler.id,
              sampler.normalised, sampler.addressing, sampler.filter);
    created("cl_kernel kernel = clCreateKernel(program, {}, &status);", string_literal(snapshot_.kernel));
    for (size_t i = 0; i < snapshot_.launch.arguments.size(); ++i) set_argument(i, snapshot_.launch.arguments[i]);
    const Range &range = snapshot_.launch.range;
    line("const size_t offset[] = {}, global[] = {};", list(range.offset), list(range.global));
    if (range.local[0]) line("const size_t local[] = {};", list(range.local));
    line("CHECK(clEnqueueNDRangeKernel(queue, kernel, {}, offset, global, {}, 0, NULL, NULL));", range.dimensions,
         range.local[0] ? "local" : "NULL");
    line("CHECK(clFinish(queue));");
  }

  std::string describe(const Field &field, size_t view) const {
    using Kind = Field::Kind;
    const bool exact = given_.tolerances.empty(), real = field.kind == Kind::Real;
    const double epsilon = field.size == 2 ? 0x1p-10 : field.size == 4 ? FLT_EPSILON : DBL_EPSILON;
    const double smallest = field.size == 2 ? 0x1p-14 : field.size == 4 ? FLT_MIN : DBL_MIN;
    const double step = field.kind == Kind::Normalised || field.kind == Kind::SignedNormalised ? 1
                        : real                                                                 ? smallest
                                                                                               : 0;
    const char kind = real ? 'f' : field.kind == Kind::Signed || field.kind == Kind::SignedNormalised ? 'i' : 'u';
    return fmt::format("  {{'{}', {}, {}, {:.3g}, {:.3g}, {}}},\n", kind, field.offset, field.size,
                       real && !exact ? near_ulps(field.size) * epsilon : 0,
                       exact ? 0 : std::clamp(given_.tolerances[view], step, 1e308), string_literal(field.name));
  }

  void verify(size_t root) {
    const Memory &memory = *snapshot_.memory(snapshot_.roots[root]);
    data_ += fmt::format("\n/* What the launch should change. */\nstatic const piece changes{}[] = {}", memory.id,
                         pieces(given_.expected[root], snapshot_.inputs[root]));
    transfer("Read", memory, fmt::format("bytes{}", memory.id));
    line("char *expected{0} = assemble({1}, input{0}, changes{0});", memory.id, memory.size);
    for (size_t index = 0; index < given_.views.size(); ++index) {
      const View &view = given_.views[index];
      if (view.root != root) continue;
      data_ += fmt::format("static const field element{}[] = {{\n", index);
      for (const Field &field : view.element) data_ += describe(field, index);
      data_ += "  {0, 0, 0, 0, 0, NULL}};\n";
      line("wrong += compare({0}, bytes{1} + {2}, expected{1} + {2}, {3}, {4}, element{5});",
           string_literal(view.title), memory.id, view.offset, view.size, view.element_size, index);
    }
  }

  const Reproducer &given_;
  const Snapshot &snapshot_;
  std::string sources_, data_, main_;
};

} // namespace

std::string c_program(const Reproducer &reproducer) { return Generator(reproducer).generate(); }

} // namespace runnel::capture
