// What a recording says. docs/recording-format.md is the specification: a record's type is its place in `Record`, and
// fields are stored in the order of `fields`. Both may only ever grow at the end.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace runnel::capture {

/// Names an object or an event until its Release. 0 is none.
using Id = uint64_t;
using Triple = std::array<uint64_t, 3>;

/// Bytes that lie either in the record or in data blocks, which `chunks` names by their offsets in the file.
struct Data {
  uint64_t size = 0;
  std::string bytes;
  std::vector<uint64_t> chunks;
  void fields(auto &f) { f(size, bytes, chunks); }

  static Data of(std::string bytes) {
    const uint64_t size = bytes.size();
    return {size, std::move(bytes)};
  }
};

struct Process {
  std::string program;
  uint64_t pid = 0;
  void fields(auto &f) { f(program, pid); }
};

struct Device {
  Id id = 0;
  std::string platform, platform_version, name, driver_version;
  void fields(auto &f) { f(id, platform, platform_version, name, driver_version); }
};

struct Queue {
  Id id = 0, device = 0;
  uint64_t properties = 0;
  void fields(auto &f) { f(id, device, properties); }
};

struct ImageShape {
  uint32_t type = 0, channel_order = 0, channel_type = 0;
  Triple extent{};        ///< As the region of the whole image.
  uint64_t row_pitch = 0; ///< In its parent buffer.
  void fields(auto &f) { f(type, channel_order, channel_type, extent, row_pitch); }
};

struct Memory {
  enum class Kind : uint8_t { Buffer, SubBuffer, Image, Svm, Last = Svm };
  Id id = 0;
  Kind kind{};
  uint64_t flags = 0, size = 0;
  Id parent = 0;
  uint64_t offset = 0;
  ImageShape image;
  void fields(auto &f) { f(id, kind, flags, size, parent, offset, image); }
};

struct Sampler {
  Id id = 0;
  bool normalised = false;
  uint32_t addressing = 0, filter = 0;
  void fields(auto &f) { f(id, normalised, addressing, filter); }
};

/// The bytes from `begin` to `end` of a source file name the unit's file number `file`.
struct Inclusion {
  uint64_t begin = 0, end = 0, file = 0;
  void fields(auto &f) { f(begin, end, file); }
};

struct SourceFile {
  std::string name; ///< For people. Never a path to open.
  Data text;
  std::vector<Inclusion> inclusions;
  void fields(auto &f) { f(name, text, inclusions); }
};

/// One run of the compiler. The first file is the program's own source.
struct Unit {
  std::string options;
  std::vector<SourceFile> files;
  std::vector<uint64_t> forced_files; ///< Of -include options.
  bool lacks_files = false;           ///< The name in some #include could not be worked out.
  void fields(auto &f) { f(options, files, forced_files, lacks_files); }
};

struct Specialisation {
  uint32_t constant = 0;
  std::string value;
  void fields(auto &f) { f(constant, value); }
};

/// SPIR-V that is compiled for a link.
struct Module {
  Data code;
  std::string options;
  std::vector<Specialisation> specialisations;
  void fields(auto &f) { f(code, options, specialisations); }
};

struct Program {
  enum class Form : uint8_t { Built, Linked, Binary, Intermediate, Compiled, Last = Compiled };
  Id id = 0;
  Form form{};
  std::vector<Unit> units;
  std::string options; ///< Of the link, or of the build of `code`.
  Data code;
  std::vector<Specialisation> specialisations;
  std::vector<Module> modules; ///< Linked with the units.
  void fields(auto &f) { f(id, form, units, options, code, specialisations, modules); }
};

/// Of a program whose form is Intermediate.
inline Module module_of(const Program &program) { return {program.code, program.options, program.specialisations}; }

struct Kernel {
  Id id = 0, program = 0;
  std::string name;
  void fields(auto &f) { f(id, program, name); }
};

struct Release {
  Id id = 0;
  void fields(auto &f) { f(id); }
};

/// A command's place in the event graph. One with no queue is over before the next record.
struct Order {
  Id queue = 0;
  std::vector<Id> waits;
  Id event = 0;
  bool blocking = false;
  void fields(auto &f) { f(queue, waits, event, blocking); }
};

/// In pixels of an image, or in bytes, rows and slices of other memory.
struct Region {
  Id memory = 0;
  Triple origin{}, extent{};
  uint64_t row_pitch = 0, slice_pitch = 0;
  void fields(auto &f) { f(memory, origin, extent, row_pitch, slice_pitch); }
};

struct Write {
  enum class Cause : uint8_t { Command, Creation, Unmap, HostPointer, Last = HostPointer };
  Order order;
  Region to;
  Data data;
  Cause cause{};
  void fields(auto &f) { f(order, to, data, cause); }
};

/// A read or a map. `data` is what the program got, or empty if the recorder could not wait for it.
struct Read {
  Order order;
  Region from;
  Data data;
  void fields(auto &f) { f(order, from, data); }
};

struct Copy {
  Order order;
  Region from, to;
  void fields(auto &f) { f(order, from, to); }
};

struct Fill {
  Order order;
  Region to;
  std::string pattern;
  void fields(auto &f) { f(order, to, pattern); }
};

struct Argument {
  /// NoValue is what clSetKernelArg gets for local memory and for a null buffer.
  enum class Kind : uint8_t { Value, NoValue, Memory, Sampler, SvmPointer, Last = SvmPointer };
  Kind kind{};
  Id object = 0;
  uint64_t number = 0; ///< The size of NoValue, or the offset of SvmPointer.
  std::string value;
  void fields(auto &f) { f(kind, object, number, value); }
};

struct Range {
  uint32_t dimensions = 1;
  Triple offset{}, global{}, local{}; ///< `local` is zeros where the driver chooses.
  void fields(auto &f) { f(dimensions, offset, global, local); }
};

/// Launches are numbered from 1, in the order of their records.
struct Launch {
  Order order;
  Id kernel = 0;
  Range range;
  std::vector<Argument> arguments;
  bool awaited = false; ///< The recorder waited for it, so without Results or Refused it never ended.
  void fields(auto &f) { f(order, kernel, range, arguments, awaited); }
};

struct Marker {
  Order order;
  bool barrier = false;
  void fields(auto &f) { f(order, barrier); }
};

/// The host learned that these events, and all of this queue, were complete.
struct Wait {
  Id queue = 0;
  std::vector<Id> events;
  void fields(auto &f) { f(queue, events); }
};

struct Contents {
  Id memory = 0;
  Data data;
  void fields(auto &f) { f(memory, data); }
};

/// All memory that a launch could write, just after it.
struct Results {
  uint64_t launch = 0;
  std::vector<Contents> contents;
  void fields(auto &f) { f(launch, contents); }
};

/// The driver answered this launch with an error, so it did not run.
struct Refused {
  uint64_t launch = 0;
  uint32_t negated_status = 0;
  void fields(auto &f) { f(launch, negated_status); }
};

/// Something that the program did and the recording lacks.
struct Gap {
  std::string what;
  void fields(auto &f) { f(what); }
};

/// How the recorded command ended. That may be an ancestor of the recorded process.
struct End {
  uint32_t status = 0, signal = 0;
  void fields(auto &f) { f(status, signal); }
};

/// How the build, compile or link of a program ended. Without this record it never did.
struct BuildStatus {
  Id program = 0;
  uint32_t negated_status = 0;
  void fields(auto &f) { f(program, negated_status); }
};

using Record = std::variant<Process, Device, Queue, Memory, Sampler, Program, Kernel, Release, Write, Read, Copy, Fill,
                            Launch, Marker, Wait, Results, Refused, Gap, End, BuildStatus>;

template <class... Cases> struct Overloaded : Cases... {
  using Cases::operator()...;
};

/// Calls `visit` for the source files and the code of a program.
void for_each_data(auto &program, auto visit) {
  for (auto &unit : program.units)
    for (auto &file : unit.files) visit(file.text);
  visit(program.code);
  for (auto &module : program.modules) visit(module.code);
}

} // namespace runnel::capture
