#include "instrument/images.h"

#include "instrument/rules.h"
#include "protocol/image_descriptor.h"

#include <CL/cl.h>
#include <fmt/core.h>

using namespace llvm;

namespace runnel::check {
namespace {

/// OpenCL C's CLK_ constants.
enum SamplerBits : uint8_t { Normalised = 1, Addressing = 0xe, Repeat = 6, Linear = 0x20 };

constexpr uint32_t channel_types(std::initializer_list<cl_channel_type> types) {
  uint32_t set = 0;
  for (const cl_channel_type type : types) set |= 1U << (type - CL_SNORM_INT8);
  return set;
}

/// Those for which a function is defined, by the end of its name.
uint32_t channel_types_of(StringRef function) {
  constexpr uint32_t with_sign = channel_types({CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32}),
                     without = channel_types({CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32});
  if (function.ends_with("i")) return function.ends_with("ui") ? without : with_sign;
  return ~(with_sign | without | (function.ends_with("h") ? channel_types({CL_FLOAT}) : 0));
}

class ImageAccess {
public:
  ImageAccess(Workshop &shop, CallInst &call)
      : shop_(shop), builder_(shop.builder), call_(call), rules_(shop, call), name_(builtin_name(call)),
        symbol_(call.getCalledFunction()->getName()), image_(call.getArgOperand(0)),
        sampler_(symbol_.contains("ocl_sampler") ? builder_.CreatePtrToInt(call.getArgOperand(1), builder_.getInt64Ty())
                                                 : nullptr),
        at_(call.getArgOperand(sampler_ ? 2 : 1)), axes_(symbol_.contains("image1d")   ? 1
                                                         : symbol_.contains("image2d") ? 2
                                                                                       : 3) {}

  void check() {
    if (shop_.checks.builtins) check_format();
    if (shop_.checks.builtins && sampler_) check_sampler();
    builder_.SetInsertPoint(&call_);
    if (shop_.checks.memory) check_bounds();
  }

private:
  bool reads() const { return name_.starts_with("read"); }
  bool has_real_coordinates() const { return at_->getType()->isFPOrFPVectorTy(); }
  Value *coordinate(unsigned axis) {
    return at_->getType()->isVectorTy() ? builder_.CreateExtractElement(at_, axis) : at_;
  }
  Value *sampler_has(SamplerBits bits) { return builder_.CreateIsNotNull(builder_.CreateAnd(sampler_, bits)); }

  Value *field(size_t offset) { return shop_.image_field(image_, offset); }
  Value *size(unsigned axis) {
    return builder_.CreateTrunc(field(offsetof(ImageDescriptor, size) + axis * sizeof(uint64_t)),
                                builder_.getInt32Ty());
  }

  void forbid(Value *is_broken, std::string_view when, std::string fix, ArrayRef<Rules::Shown> values = {}) {
    rules_.forbid(is_broken,
                  {Kind::ImageMismatch, fmt::format("{} is undefined {}", name_.str(), when), std::move(fix)}, values);
  }

  void check_format() {
    Value *type = builder_.CreateAnd(builder_.CreateLShr(field(offsetof(ImageDescriptor, format)), format_type), 31);
    Value *is_defined = builder_.CreateAnd(builder_.CreateLShr(builder_.getInt64(channel_types_of(name_)), type), 1);
    forbid(builder_.CreateIsNull(is_defined), "for an image of {}",
           "use the suffix ui for CL_UNSIGNED_INT formats, i for CL_SIGNED_INT ones and f for all others",
           {{builder_.CreateAdd(type, builder_.getInt64(CL_SNORM_INT8)), Notation::ChannelType}});
  }

  void check_sampler() {
    Value *repeats = builder_.CreateICmpUGE(builder_.CreateAnd(sampler_, Addressing), builder_.getInt64(Repeat));
    if (!has_real_coordinates())
      return forbid(
          builder_.CreateOr({sampler_has(Normalised), sampler_has(Linear), repeats}),
          "for integer coordinates with a sampler that normalises, filters or repeats",
          "pass float coordinates, or use CLK_NORMALIZED_COORDS_FALSE and CLK_FILTER_NEAREST and do not repeat");
    forbid(builder_.CreateAnd(repeats, builder_.CreateNot(sampler_has(Normalised))),
           "for a sampler that repeats without normalised coordinates",
           "use CLK_NORMALIZED_COORDS_TRUE, or wrap the coordinates yourself");
    for (unsigned axis = 0; axis < axes_; ++axis)
      forbid(rules_.is_not_finite(coordinate(axis)), "for the coordinate {}", "test the coordinates with isfinite",
             {{coordinate(axis), Notation::Real}});
    if (name_.ends_with("i"))
      return forbid(sampler_has(Linear), "for CLK_FILTER_LINEAR",
                    "use CLK_FILTER_NEAREST, or a normalised format and read_imagef");
    rules_.stand_after();
    Value *is_broken = rules_.is_not_finite(&call_);
    forbid(builder_.CreateSelect(sampler_has(Linear), is_broken, Constant::getNullValue(is_broken->getType())),
           "for CLK_FILTER_LINEAR among texels that are not finite, and gives {}",
           "keep infinities and NaN out of the image, or use CLK_FILTER_NEAREST", {{&call_, Notation::Real}});
  }

  Value *texel_along(unsigned axis) {
    Value *at = coordinate(axis);
    if (!has_real_coordinates()) return at;
    Value *scaled = builder_.CreateFMul(at, builder_.CreateUIToFP(size(axis), at->getType()));
    at = builder_.CreateUnaryIntrinsic(Intrinsic::floor, builder_.CreateSelect(sampler_has(Normalised), scaled, at));
    return builder_.CreateIntrinsic(builder_.getInt32Ty(), Intrinsic::fptosi_sat, {at});
  }

  /// The language defines a read outside an image for a sampler with an addressing mode, and for layers.
  void check_bounds() {
    if (sampler_) shop_.enter_if(builder_.CreateNot(sampler_has(Addressing)), false);
    SmallVector<Value *> texel(3, builder_.getInt32(0));
    Value *is_outside = builder_.getFalse();
    for (unsigned axis = 0; axis < axes_ + (!reads() && symbol_.contains("_array")); ++axis) {
      texel[axis] = texel_along(axis);
      is_outside = builder_.CreateOr(builder_.CreateICmpUGE(texel[axis], size(axis)), is_outside);
    }
    const uint32_t site = shop_.add_site(call_, {reads() ? Site::Action::Read : Site::Action::Write});
    shop_.enter_if(is_outside);
    shop_.call_reporting_hook("texel", builder_.getVoidTy(),
                              {builder_.getInt64(site), shop_.global_item(), image_, texel[0], texel[1], texel[2]});
  }

  Workshop &shop_;
  IRBuilder<> &builder_;
  CallInst &call_;
  Rules rules_;
  const StringRef name_, symbol_;
  Value *const image_, *const sampler_, *const at_;
  const unsigned axes_;
};

} // namespace

void check_image_access(Workshop &shop, CallInst &call) { ImageAccess(shop, call).check(); }

} // namespace runnel::check
