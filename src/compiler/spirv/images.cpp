#include "compiler/spirv/reader.h"
#include "ir/spir.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

Value *image(Reader &reader, Id id) {
  Value *value = reader.value(id);
  expect(is_image(*value->getType()), "%{} is not an image", id);
  return value;
}

unsigned parameter(const Value *image, ImageParameter which) {
  return cast<TargetExtType>(image->getType())->getIntParameter(which);
}

unsigned axes_of(const Value *image) {
  return parameter(image, Dimensions) == DimBuffer ? 1 : parameter(image, Dimensions) + 1;
}

/// With so many components, the new ones zeros.
Value *with_length(Reader &reader, Value *value, unsigned length) {
  const auto *vector = dyn_cast<FixedVectorType>(value->getType());
  const unsigned present = vector ? vector->getNumElements() : 1;
  Type *element = value->getType()->getScalarType();
  expect(element->isIntegerTy() || element->isFloatingPointTy(), "an operand is not made of numbers");
  if (present == length) return value;
  return reader.by_component(length == 1 ? element : FixedVectorType::get(element, length),
                             [&](Value *index) -> Value * {
                               const uint64_t place = index ? cast<ConstantInt>(index)->getZExtValue() : 0;
                               if (place >= present) return Constant::getNullValue(element);
                               return vector ? reader.builder.CreateExtractElement(value, place) : value;
                             });
}

Operand coordinates(Reader &reader, const Value *image, Id id) {
  return {with_length(reader, reader.value(id), std::bit_ceil(axes_of(image) + parameter(image, Arrayed)))};
}

/// The library decodes integers by the image's format, whichever function is called.
std::string colour_suffix(const Type &colour) {
  return colour.isIntOrIntVectorTy() ? "i" : colour.getScalarType()->isHalfTy() ? "h" : "f";
}

Value *read(Reader &reader, const Instruction &in, SmallVector<Operand> operands) {
  Type *colour = reader.type(in.type);
  operands.push_back(coordinates(reader, operands[0].value, in[1]));
  return with_length(reader, reader.call("read_image" + colour_suffix(*colour), operands),
                     colour->isVectorTy() ? cast<FixedVectorType>(colour)->getNumElements() : 1);
}

Value *write(Reader &reader, const Instruction &in) {
  Value *target = image(reader, in[0]),
        *colour = with_length(reader, reader.value(in[2]), parameter(target, Depth) ? 1 : 4);
  return reader.call("write_image" + colour_suffix(*colour->getType()),
                     {{target}, coordinates(reader, target, in[1]), {colour}});
}

Value *part_of_sampled(Reader &reader, Id id, unsigned part) {
  expect(reader.definition(reader.definition(id).type).op == OpTypeSampledImage, "%{} is not a sampled image", id);
  // Taken from where the pair was made, as the devices know no structs of handles.
  const Instruction *pair = &reader.definition(id);
  if (pair->op == OpCopyObject) pair = &reader.definition((*pair)[0]);
  expect(pair->op == OpSampledImage, "%{} does not come straight from OpSampledImage", id);
  return part == 0 ? image(reader, (*pair)[0]) : reader.value((*pair)[1]);
}

Value *size(Reader &reader, const Instruction &in) {
  constexpr const char *names[] = {"get_image_width", "get_image_height", "get_image_depth"};
  Value *subject = image(reader, in[0]);
  Type *type = reader.type(in.type);
  return reader.by_component(type, [&](Value *index) {
    const uint64_t axis = index ? cast<ConstantInt>(index)->getZExtValue() : 0;
    return reader.call(axis < axes_of(subject) ? names[axis] : "get_image_array_size", {{subject}},
                       type->getScalarType());
  });
}

/// SPIR-V counts from zero where OpenCL counts from `first`.
Value *enumerant(Reader &reader, const Instruction &in, const char *query, unsigned first) {
  Value *answer = reader.call(query, {{image(reader, in[0])}});
  return reader.resize(reader.builder.CreateSub(answer, reader.builder.getInt32(first)), reader.type(in.type));
}

} // namespace

Value *make_sampler(Reader &reader, const Instruction &constant) {
  constexpr unsigned nearest = 0x10, linear = 0x20;
  expect(constant[0] <= SamplerAddressingModeRepeatMirrored, "{} is not an addressing mode", constant[0]);
  Value *bits = reader.builder.getInt32(constant[0] << 1 | (constant[1] != 0) | (constant[2] ? linear : nearest));
  Type *sampler = TargetExtType::get(reader.module.getContext(), "spirv.Sampler");
  auto *maker = dyn_cast<Function>(
      reader.module.getOrInsertFunction(spir::sampler_initialiser, sampler, bits->getType()).getCallee());
  expect(maker && maker->isDeclaration(), "the module defines '{}' itself", spir::sampler_initialiser);
  maker->setCallingConv(CallingConv::SPIR_FUNC);
  return reader.call(*maker, bits);
}

Result read_image(Reader &reader, const Instruction &in) {
  switch (in.op) {
  case OpSampledImage: return PoisonValue::get(reader.type(in.type));
  case OpImage: return part_of_sampled(reader, in[0], 0);
  case OpImageSampleExplicitLod:
    return read(reader, in, {{part_of_sampled(reader, in[0], 0)}, {part_of_sampled(reader, in[0], 1)}});
  case OpImageRead: return read(reader, in, {{image(reader, in[0])}});
  case OpImageWrite: return write(reader, in);
  case OpImageQuerySize:
  case OpImageQuerySizeLod: return size(reader, in);
  case OpImageQueryFormat: return enumerant(reader, in, "get_image_channel_data_type", CL_SNORM_INT8);
  case OpImageQueryOrder: return enumerant(reader, in, "get_image_channel_order", CL_R);
  default: return std::nullopt;
  }
}

} // namespace runnel::spirv
