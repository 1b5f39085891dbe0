// A program calls an extension's functions through pointers, past every layer. So the recorder hands out its own in
// place of those that can affect results, and learns which of them are really called.
#include "capture/record/followers.h"

#include <algorithm>
#include <span>

namespace runnel::capture::record {
namespace {

using Table = cl_icd_dispatch;

enum class Effect : uint8_t { None, Enqueues, SetsArgument, MakesMemory, MakesNvidiaBuffer };

Effect effect_of(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != name.npos; };
  if (name == "clCreateBufferNV") return Effect::MakesNvidiaBuffer;
  if (name.starts_with("clEnqueue")) return Effect::Enqueues;
  if (name.starts_with("clSetKernelArg")) return Effect::SetsArgument;
  const bool makes_memory = has("clCreateBuffer") || has("clCreateImage") || has("clCreateFrom") || has("clImport");
  return makes_memory ? Effect::MakesMemory : Effect::None;
}

struct Wrapped {
  void *function = nullptr;
  std::string name;
  Follower follow = nullptr;
};

/// Those beyond this count as called when they are looked up.
constexpr size_t most_wrapped = 128;

/// Never destroyed, like the recorder.
std::span<Wrapped> wrapped() {
  static auto *const all = new Wrapped[most_wrapped];
  return {all, most_wrapped};
}

template <size_t> using WordAt = Word;
using Parameters = std::make_index_sequence<std::tuple_size_v<Words>>;

void note_call(const Wrapped &called, std::span<const Word> arguments, Word result) {
  Recorder &recorder = Recorder::get();
  const auto lock = recorder.lock();
  const auto low_half = [](Word word) { return static_cast<cl_uint>(reinterpret_cast<uintptr_t>(word)); };
  switch (effect_of(called.name)) {
  case Effect::Enqueues: return recorder.lose_track("a call of " + called.name);
  case Effect::SetsArgument:
    if (low_half(result) == CL_SUCCESS) forget_argument(static_cast<cl_kernel>(arguments[0]), low_half(arguments[1]));
    return;
  case Effect::MakesNvidiaBuffer:
    add_buffer(static_cast<cl_mem>(result), static_cast<cl_context>(arguments[0]),
               reinterpret_cast<cl_mem_flags>(arguments[1]), reinterpret_cast<size_t>(arguments[3]), arguments[4]);
    return;
  default: recorder.note_foreign(static_cast<cl_mem>(result), "memory from " + called.name);
  }
}

Word call(const Wrapped &called, const Words &words) {
  std::optional<Word> result;
  try {
    if (called.follow) return called.follow({called.function, words});
    note_call(called, words, *(result = ExtensionCall{called.function, words}.pass_on()));
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): only a lack of memory.
  }
  const bool gives_status = called.name.find("Alloc") == std::string::npos && !called.name.starts_with("clCreate");
  return result.value_or(gives_status ? std::bit_cast<Word>(intptr_t{CL_OUT_OF_HOST_MEMORY}) : nullptr);
}

template <size_t slot, size_t... index> Word call_wrapped(WordAt<index>... words) {
  return call(wrapped()[slot], {words...});
}

template <size_t slot, size_t... index> void *wrapper(std::index_sequence<index...>) {
  return reinterpret_cast<void *>(&call_wrapped<slot, index...>);
}

template <size_t... slot> void *wrapper_at(size_t wanted, std::index_sequence<slot...>) {
  return std::array{wrapper<slot>(Parameters())...}[wanted];
}

cl_program create_with_il(const ExtensionCall &call, cl_context, const void *code, size_t size) {
  return add_spirv_program(static_cast<cl_program>(call.pass_on()), code, size);
}

Follower follower_of(std::string_view name) {
  if (name == "clCreateProgramWithILKHR") return follower<create_with_il>;
  return name.ends_with("INTEL") ? follower_of_unified_memory(name) : follower_of_command_buffer(name);
}

void *wrap(void *function, const char *name) {
  if (!function) return function;
  const Follower follow = follower_of(name);
  if (!follow && effect_of(name) == Effect::None) return function;
  Recorder &recorder = Recorder::get();
  const auto lock = recorder.lock();
  const auto slot = std::ranges::find_if(
      wrapped(), [&](const Wrapped &known) { return !known.function || known.function == function; });
  if (slot == wrapped().end()) {
    recorder.lose_track(fmt::format("any calls of {}", name));
    return function;
  }
  if (!slot->function) *slot = {function, name, follow};
  return wrapper_at(slot - wrapped().begin(), std::make_index_sequence<most_wrapped>());
}

template <auto entry, const char *const *what> void hook_command(Table &table) {
  hook<entry>(table, [](auto call, auto... args) {
    const cl_int status = call(args...);
    if (status == CL_SUCCESS) Recorder::get().lose_track(*what);
    return status;
  });
}

template <auto entry, const char *const *what> void hook_foreign_memory(Table &table) {
  hook<entry>(table, [](auto call, auto... args) { return Recorder::get().note_foreign(call(args...), *what); });
}

constexpr const char *native_kernel = "a native kernel", *graphics = "memory that is shared with a graphics API",
                     *pipe = "a pipe";

} // namespace

void hook_extensions(Table &table) {
  const auto look_up = [](auto call, auto... args) {
    return wrap(call(args...), std::get<const char *>(std::tuple(args...)));
  };
  hook<&Table::clGetExtensionFunctionAddress>(table, look_up);
  hook<&Table::clGetExtensionFunctionAddressForPlatform>(table, look_up);
  hook_command<&Table::clEnqueueNativeKernel, &native_kernel>(table);
  hook_command<&Table::clEnqueueAcquireGLObjects, &graphics>(table);
  hook_command<&Table::clEnqueueAcquireEGLObjectsKHR, &graphics>(table);
  hook_foreign_memory<&Table::clCreateFromGLBuffer, &graphics>(table);
  hook_foreign_memory<&Table::clCreateFromGLTexture, &graphics>(table);
  hook_foreign_memory<&Table::clCreateFromGLTexture2D, &graphics>(table);
  hook_foreign_memory<&Table::clCreateFromGLTexture3D, &graphics>(table);
  hook_foreign_memory<&Table::clCreateFromGLRenderbuffer, &graphics>(table);
  hook_foreign_memory<&Table::clCreateFromEGLImageKHR, &graphics>(table);
  hook_foreign_memory<&Table::clCreatePipe, &pipe>(table);
}

} // namespace runnel::capture::record
