#include "instrument/workshop.h"

#include "ir/helpers.h"
#include "ir/spir.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <filesystem>

using namespace llvm;

namespace runnel::check {
namespace {

constexpr StringLiteral user_suffix = ".user";

StringRef marker_name(Marker marker) {
  static constexpr StringLiteral names[] = {"check.member.",  "check.undefined.", "check.fresh.", "check.unproved.",
                                            "check.general.", "check.doubt.",     "check.switch."};
  return names[static_cast<size_t>(marker)];
}

Function *declare(Module &module, const Twine &name, Type *result, ArrayRef<Value *> operands) {
  const auto types = to_vector(map_range(operands, [](Value *operand) { return operand->getType(); }));
  auto *function =
      cast<Function>(module.getOrInsertFunction(name.str(), FunctionType::get(result, types, false)).getCallee());
  function->setDoesNotThrow();
  return function;
}

/// Each line under the name and number that #line directives give it. The text's own name is "".
auto number_lines(StringRef text) {
  std::map<std::pair<std::string, unsigned>, StringRef> lines;
  std::string file;
  unsigned number = 1;
  for (const StringRef line : split(text, '\n')) {
    StringRef rest = line.ltrim();
    if (rest.consume_front("#")) {
      rest = rest.ltrim();
      rest.consume_front("line");
      rest = rest.ltrim();
      if (!rest.consumeInteger(10, number)) {
        if (rest.contains('"')) file = sys::path::filename(rest.split('"').second.rsplit('"').first);
        continue;
      }
    }
    lines.try_emplace({file, number++}, line.rtrim('\r'));
  }
  return lines;
}

std::string path_of(const DIFile &file) {
  return std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
}

} // namespace

CallInst *create_marker(IRBuilder<> &builder, Marker marker, Type *result, ArrayRef<Value *> operands) {
  std::string name = marker_name(marker).str();
  raw_string_ostream(name) << *result;
  Function *function = declare(*builder.GetInsertBlock()->getModule(), name, result, operands);
  if (marker == Marker::Member) function->addParamAttr(0, Attribute::Returned);
  return builder.CreateCall(function, operands);
}

CallInst *as_marker(Value *value, Marker marker) {
  auto *call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName().starts_with(marker_name(marker)) ? call : nullptr;
}

CallInst *as_hook(Value *value, StringRef name) {
  auto *call = dyn_cast<CallInst>(value);
  StringRef callee = call ? call->getCalledOperand()->getName() : "";
  return callee.consume_front(hook_prefix) && callee == name ? call : nullptr;
}

uint64_t constant_operand(const CallInst &call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

bool is_users(const GlobalValue &symbol) { return symbol.getName().ends_with(user_suffix); }

StringRef builtin_name(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || is_users(*callee) || !callee->getName().starts_with("_Z")) return {};
  return spir::source_spelling(callee->getName());
}

void Workshop::find_helpers() {
  functions = ir::call_tree(kernel);
  for (const auto [index, helper] : enumerate(drop_end(functions))) helpers_[helper->getSubprogram()] = index + 1;
  for (Function *helper : drop_end(functions)) {
    std::vector<uint32_t> &places = map.calls.emplace_back();
    for (const CallInst *call : ir::calls_of(*helper)) places.push_back(place_of(call->getDebugLoc()));
  }
}

std::vector<Instruction *> Workshop::instructions() const {
  std::vector<Instruction *> all;
  for (Function *function : functions) append_range(all, make_pointer_range(llvm::instructions(*function)));
  return all;
}

Frame Workshop::frame_at(const DIScope *scope, const DIFile *file, unsigned line, unsigned column) {
  const auto *local = dyn_cast_or_null<DILocalScope>(scope);
  const DISubprogram *function = local ? local->getSubprogram() : nullptr;
  Frame frame{function ? std::string(spir::source_spelling(function->getName())) : "", "", line, column};
  if (!file || !line) return frame;
  frame.file = file->getFilename();
  const auto look_up = [&](StringRef text, StringRef name) {
    const auto [lines, is_new] = lines_.try_emplace(text.data());
    if (is_new) lines->second = number_lines(text);
    const auto found = lines->second.find({name.str(), line});
    return found == lines->second.end() ? StringRef() : found->second;
  };
  const StringRef name = sys::path::filename(frame.file);
  const DICompileUnit *unit = function ? function->getUnit() : dyn_cast_or_null<DICompileUnit>(scope);
  const StringRef own = file->getSource().value_or(""), main = unit ? unit->getSource().value_or("") : "";
  // A file that #line names has the text that holds the directive for its own.
  const StringRef renamed = look_up(own, name).empty() ? look_up(main, name) : look_up(own, name);
  frame.source = renamed.empty() ? look_up(own, "") : renamed;
  if (renamed.empty() && !frame.source.empty()) return frame;

  // #line names the file that the code was generated from, whose columns may be others.
  const auto [text, is_new] = files_.try_emplace(path_of(*file));
  if (is_new) text->second = read_file(text->first, largest_source).value_or("");
  if (const StringRef original = look_up(text->second, ""); !original.empty()) frame.source = original;
  return frame;
}

uint32_t Workshop::place_of(const DILocation *location) {
  if (!location) return 0;
  if (const uint32_t known = places_.lookup(location)) return known;
  const uint32_t caller = place_of(location->getInlinedAt());
  map.places.push_back({frame_at(location->getScope(), location->getFile(), location->getLine(), location->getColumn()),
                        caller, caller ? 0 : helpers_.lookup(location->getScope()->getSubprogram())});
  return places_[location] = map.places.size() - 1;
}

uint32_t Workshop::add_site(const Instruction &instruction, Site site) {
  const Instruction *located = &instruction;
  while (!located->getDebugLoc() && located->getNextNode()) located = located->getNextNode();
  site.place = place_of(located->getDebugLoc());
  if (site.function.empty()) site.function = builtin_name(instruction);
  map.sites.push_back(std::move(site));
  return map.sites.size() - 1;
}

uint32_t Workshop::object_of(Value &variable) {
  ObjectInfo object{ObjectInfo::Role::Variable,
                    static_cast<AddressSpace>(variable.getType()->getPointerAddressSpace())};
  const DIVariable *declared = nullptr;
  if (const auto *global = dyn_cast<GlobalVariable>(&variable)) {
    SmallVector<DIGlobalVariableExpression *> descriptions;
    global->getDebugInfo(descriptions);
    if (!descriptions.empty()) declared = descriptions[0]->getVariable();
    object.name = global->getName().drop_back(is_users(*global) ? user_suffix.size() : 0);
    object.name.erase(0, object.name.rfind('.') + 1);
    object.size = data.getTypeAllocSize(global->getValueType());
  } else {
    for (const DbgVariableRecord *record : findDVRDeclares(&variable)) declared = record->getVariable();
    object.size = cast<AllocaInst>(variable).getAllocationSize(data)->getFixedValue();
  }
  // An alloca's address may be used again once it has been erased, so it is no key.
  const void *key = declared ? static_cast<const void *>(declared) : isa<AllocaInst>(variable) ? nullptr : &variable;
  if (const uint32_t known = key ? objects_.lookup(key) : 0) return known;
  if (declared) {
    object.name = declared->getName();
    map.places.push_back({frame_at(declared->getScope(), declared->getFile(), declared->getLine(), 0)});
    object.place = map.places.size() - 1;
  }
  map.objects.push_back(std::move(object));
  return objects_[key] = map.objects.size() - 1;
}

uint32_t Workshop::result_of(const CallInst &call) {
  map.objects.push_back({.role = ObjectInfo::Role::Result,
                         .space = AddressSpace::Private,
                         .name = builtin_name(call).str(),
                         .place = place_of(call.getDebugLoc())});
  return map.objects.size() - 1;
}

Origin Workshop::origin_of(uint32_t object) {
  Origin &origin = map.objects[object].origin;
  if (origin) return origin;
  if (map.object_of_origin.size() == unknown_origin) return origin = unknown_origin;
  map.object_of_origin.push_back(object);
  return origin = map.object_of_origin.size() - 1;
}

CallInst *Workshop::call_hook(StringRef name, Type *result, ArrayRef<Value *> operands) {
  SmallVector<Value *> all{kernel.getArg(kernel.arg_size() - added_arguments)};
  for (Value *operand : operands)
    all.push_back(operand->getType()->isPointerTy()
                      ? builder.CreateAddrSpaceCast(operand, builder.getPtrTy(AddressSpace::Generic))
                      : builder.CreateZExt(operand, builder.getInt64Ty()));
  return builder.CreateCall(declare(module, StringRef(hook_prefix) + name, result, all), all);
}

CallInst *Workshop::call_reporting_hook(StringRef name, Type *result, ArrayRef<Value *> operands) {
  CallInst *call = call_hook(name, result, operands);
  call->getCalledFunction()->setOnlyAccessesInaccessibleMemory();
  call->getCalledFunction()->setWillReturn();
  call->getCalledFunction()->addFnAttr(Attribute::NoMerge);
  return call;
}

Value *Workshop::call_work_item_function(StringRef mangled_name, ArrayRef<Value *> operands) {
  Function *function = declare(module, mangled_name, builder.getInt64Ty(), operands);
  function->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst *call = builder.CreateCall(function, operands);
  call->setCallingConv(CallingConv::SPIR_FUNC);
  return call;
}

Value *Workshop::call_primitive(StringRef name, Type *result, ArrayRef<Value *> operands) {
  Function *function = declare(module, name, result, operands);
  if (!operands.empty()) function->setConvergent();
  CallInst *call = builder.CreateCall(function, operands);
  call->setCallingConv(function->getCallingConv());
  return call;
}

Value *Workshop::present_lanes() {
  return call_primitive("__runnel_sub_group_ballot", builder.getInt64Ty(), {builder.getTrue()});
}

Value *Workshop::call_path() { return calls.path_to(current_function()); }
Value *Workshop::global_item() { return call_work_item_function("_Z20get_global_linear_idv"); }
Value *Workshop::local_item() { return call_work_item_function("_Z19get_local_linear_idv"); }

Value *Workshop::record(uint32_t object) {
  return builder.CreatePtrAdd(records(), builder.getInt64(object * sizeof(ObjectRecord)));
}

Value *Workshop::load_field(Value *record, size_t offset) {
  return builder.CreateAlignedLoad(builder.getInt64Ty(), builder.CreatePtrAdd(record, builder.getInt64(offset)),
                                   Align(8));
}

Value *Workshop::image_field(Value *image, size_t offset) {
  Value *word = load_field(image, offset);
  cast<LoadInst>(word)->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return word;
}

Value *Workshop::screen_field(size_t offset) {
  Value *&field = screen_fields_[offset];
  if (field) return field;
  const IRBuilderBase::InsertPointGuard here(builder);
  go_to_entry();
  return field = load_field(kernel.getArg(kernel.arg_size() - added_arguments), offset);
}

Value *Workshop::add_test(std::vector<CallInst *> &tests, Value *fails, Value *implied) {
  return tests.emplace_back(
      create_marker(builder, Marker::Unproved, fails->getType(), {fails, builder.getInt32(tests.size()), implied}));
}

void Workshop::doubt(Value *condition, Value *implied) {
  if (condition != builder.getFalse())
    create_marker(builder, Marker::Doubt, builder.getVoidTy(), {condition, implied ? implied : builder.getTrue()});
}

Value *Workshop::create_variable(Function &function, Constant *initial) {
  const IRBuilderBase::InsertPointGuard here(builder);
  go_to_entry(function);
  Value *variable = builder.CreateAlloca(initial->getType());
  builder.CreateStore(initial, variable);
  return variable;
}

void Workshop::enter_if(Value *condition, bool is_rare) {
  const DebugLoc location = builder.getCurrentDebugLocation();
  MDNode *weights = is_rare ? MDBuilder(builder.getContext()).createUnlikelyBranchWeights() : nullptr;
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, weights));
  builder.SetCurrentDebugLocation(location);
}

void Workshop::go_to_entry(Function &function) {
  builder.SetInsertPointPastAllocas(&function);
  builder.SetCurrentDebugLocation(DILocation::get(kernel.getContext(), 0, 0, function.getSubprogram()));
}

} // namespace runnel::check
