#include "compiler/front_end/prelude.h"

namespace runnel::compiler {
namespace {

constexpr char base[] = {
#embed "opencl-c-base.h" suffix(, )
    0};
static_assert(sizeof base > 1);

constexpr char additions[] = {
#embed "prelude_additions.h" suffix(, 0)
};

constexpr PreludeFile files[] = {{"/<runnel>/opencl-c-base.h", {base, sizeof base - 1}},
                                 {"/<runnel>/additions.h", {additions, sizeof additions - 1}}};

} // namespace

std::span<const PreludeFile> prelude() { return files; }

} // namespace runnel::compiler
