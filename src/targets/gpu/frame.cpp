#include "targets/gpu/frame.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

constexpr uint64_t simple_end = uint64_t{1} << 31;

} // namespace

size_t Subject::image_count() const {
  return std::ranges::count(info.arguments, compiler::ArgumentKind::Image, &compiler::ArgumentInfo::kind);
}

LoadInst *Frame::field(size_t offset, Type *type) {
  return builder_.CreateAlignedLoad(
      type, builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), function_.getArg(0), offset), Align(8));
}

Value *Frame::global_pointer(size_t offset) {
  return field(offset, builder_.getPtrTy(target_.address_space(spir::Global)));
}

Value *Frame::index(uint64_t value) { return ConstantInt::get(index_type(facts_, builder_.getContext()), value); }

Value *Frame::extent(size_t array_offset, unsigned dimension) {
  if (dimension >= facts_.dimensions) return index(1);
  LoadInst *value = field(array_offset + dimension * sizeof(uint64_t), index(0)->getType());
  if (facts_.simple_grid)
    value->setMetadata(LLVMContext::MD_range,
                       MDBuilder(builder_.getContext()).createRange(APInt(32, 1), APInt(32, simple_end)));
  return value;
}

Value *Frame::read(Target::Register which, unsigned dimension, uint64_t lowest, uint64_t end) {
  if (end == lowest + 1 || dimension >= facts_.dimensions) return index(lowest);
  Value *value = target_.read(builder_, which, dimension);
  if (auto *call = dyn_cast<CallInst>(value)) call->addRangeRetAttr({APInt(32, lowest), APInt(32, end)});
  return builder_.CreateZExt(value, index(0)->getType());
}

Value *Frame::local_id(unsigned dimension) {
  const uint64_t known = facts_.local_size[dimension];
  return read(Target::Register::LocalId, dimension, 0, known ? known : facts_.largest_group);
}

Value *Frame::local_size(unsigned dimension) {
  const uint64_t known = facts_.local_size[dimension];
  return known ? index(known) : read(Target::Register::LocalSize, dimension, 1, facts_.largest_group + 1);
}

Value *Frame::enqueued_size(unsigned dimension) {
  return facts_.simple_grid ? local_size(dimension) : extent(offsetof(LaunchRecord, enqueued_size), dimension);
}

Value *Frame::group_id(unsigned dimension) {
  const uint64_t count = known_group_count(dimension);
  Value *id = read(Target::Register::GroupId, dimension, 0, count ? count : simple_end);
  if (facts_.simple_grid || dimension >= facts_.dimensions) return id;
  return builder_.CreateNUWAdd(extent(offsetof(LaunchRecord, first_group), dimension), id);
}

uint64_t Frame::known_group_count(unsigned dimension) const {
  return facts_.local_size[dimension] ? facts_.global_size[dimension] / facts_.local_size[dimension] : 0;
}

Value *Frame::group_count(unsigned dimension) {
  const uint64_t known = known_group_count(dimension);
  return known ? index(known) : extent(offsetof(LaunchRecord, group_count), dimension);
}

Value *Frame::global_size(unsigned dimension) {
  const uint64_t known = facts_.global_size[dimension];
  return known ? index(known) : extent(offsetof(LaunchRecord, global_size), dimension);
}

Value *Frame::global_offset(unsigned dimension) {
  if (facts_.simple_grid || dimension >= facts_.dimensions) return index(0);
  return extent(offsetof(LaunchRecord, global_offset), dimension);
}

Value *Frame::thread_position(unsigned dimension) {
  Value *group = group_id(dimension);
  Value *first = builder_.CreateMul(group, enqueued_size(dimension), "", true, facts_.simple_grid);
  return builder_.CreateAdd(first, local_id(dimension), "", true, facts_.simple_grid);
}

Value *Frame::position(unsigned dimension) {
  return dimension < facts_.dimensions ? function_.getArg(function_.arg_size() - 3 + dimension) : index(0);
}

Value *Frame::global_id(unsigned dimension) {
  return builder_.CreateNUWAdd(position(dimension), global_offset(dimension));
}

} // namespace runnel::gpu
