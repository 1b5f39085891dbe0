#include "compiler/spirv/grammar.h"

#include "support/error.h"
#include "validator/validator.h"

#include <fmt/core.h>
#include <llvm/Support/JSON.h>

#include <dlfcn.h>

#include <set>

namespace runnel::spirv {
namespace {

constexpr char core_grammar[] = {
#embed "spirv.core.grammar.json"
};
constexpr char opencl_grammar[] = {
#embed "extinst.opencl.std.100.grammar.json"
};

using Names = std::map<uint32_t, std::string>;

llvm::json::Object parse(std::span<const char> text) {
  return std::move(*llvm::cantFail(llvm::json::parse({text.data(), text.size()})).getAsObject());
}

Names names_in(const llvm::json::Array &entries, llvm::StringRef number, llvm::StringRef name) {
  Names names;
  for (const llvm::json::Value &entry : entries)
    names.emplace(entry.getAsObject()->getInteger(number).value_or(0),
                  entry.getAsObject()->getString(name).value_or(""));
  return names;
}

/// Parsed only when there is an error to report.
const llvm::json::Object &core() {
  static const llvm::json::Object grammar = parse(core_grammar);
  return grammar;
}

/// No producer keeps to the grammar of debug information, which is why DebugInfo takes nothing in it on trust.
std::vector<uint32_t> without_debug_information(const Module &module) {
  std::vector<uint32_t> words(module.header().begin(), module.header().end());
  std::set<Id> dropped;
  for (const Instruction &each : module.instructions()) {
    const bool imports = each.op == spv::OpExtInstImport && each.text(0) != "OpenCL.std";
    if (imports) dropped.insert(each.id);
    if (!imports && !(each.op == spv::OpExtInst && dropped.contains(each[0])) && each.op != spv::OpName &&
        each.op != spv::OpLine && each.op != spv::OpNoLine && each.op != spv::OpSource)
      words.insert(words.end(), each.words.begin(), each.words.end());
  }
  return words;
}

} // namespace

std::string describe(const Instruction &instruction) {
  static const Names names = names_in(*core().getArray("instructions"), "opcode", "opname");
  const auto known = names.find(instruction.op);
  const std::string name = known == names.end() ? fmt::format("opcode {}", unsigned{instruction.op}) : known->second;
  return instruction.id ? fmt::format("{} %{}", name, instruction.id) : name;
}

std::string enumerant_name(std::string_view kind, uint32_t value) {
  for (const llvm::json::Value &entry : *core().getArray("operand_kinds")) {
    if (entry.getAsObject()->getString("kind") != llvm::StringRef(kind)) continue;
    const Names names = names_in(*entry.getAsObject()->getArray("enumerants"), "value", "enumerant");
    if (names.contains(value)) return names.at(value);
  }
  return std::to_string(value);
}

std::string_view extended_instruction_name(uint32_t number) {
  static const Names names = names_in(*parse(opencl_grammar).getArray("instructions"), "opcode", "opname");
  const auto known = names.find(number);
  return known == names.end() ? std::string_view() : known->second;
}

std::optional<std::string> find_invalidity(const Module &module) {
  static void *const library = dlopen("$ORIGIN/../lib/librunnel-validator.so", RTLD_NOW);
  if (!library) internal_error(dlerror());
  const auto validate = reinterpret_cast<decltype(&runnel_find_invalidity)>(dlsym(library, "runnel_find_invalidity"));
  const std::vector<uint32_t> words = without_debug_information(module);
  const std::unique_ptr<char, void (*)(void *)> fault(validate(words.data(), words.size()), std::free);
  return fault ? std::optional(llvm::StringRef(fault.get()).rtrim().str()) : std::nullopt;
}

} // namespace runnel::spirv
