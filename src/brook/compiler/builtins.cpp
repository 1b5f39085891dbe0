#include "brook/compiler/builtins.h"

#include <algorithm>
#include <string>

namespace runnel::brcc {
namespace {

constexpr std::string_view cross = "$0.yzx * $1.zxy - $0.zxy * $1.yzx";

constexpr Builtin builtins[] = {
    {"abs", 1, "fabs($0)", "convert_$T(abs($0))"},
    {"min", 2, "fmin($0, $1)", "min($0, $1)"},
    {"max", 2, "fmax($0, $1)", "max($0, $1)"},
    {"sign", 1, "sign($0) + 0", "convert_$T(sign(convert_$F($0)))"},
    {"clamp", 3, "fmin(fmax($0, $1), $2)", "min(max($0, $1), $2)"},
    {"sqrt", 1, "sqrt($0)"},
    {"rsqrt", 1, "rsqrt($0)"},
    {"exp", 1, "exp($0)"},
    {"log", 1, "log($0)"},
    {"pow", 2, "pow($0, $1)"},
    {"sin", 1, "sin($0)"},
    {"cos", 1, "cos($0)"},
    {"asin", 1, "asin($0)"},
    {"acos", 1, "acos($0)"},
    {"floor", 1, "floor($0)"},
    {"fmod", 2, "fmod($0, $1)"},
    {"lerp", 3, "$0 + $2 * ($1 - $0)"},
    {"frac", 1, "$0 - floor($0)"},
    {"round", 1, "round($0)"},
    {"dot", 2, "[+$0 * $1]", "[+$0 * $1]", Builtin::Component},
    {"cross", 2, cross, cross},
    {"normalize", 1, "$0 / sqrt([+$0 * $0])"},
    {"isnan", 1, "convert_$T(isnan($0) & 1)"},
    {"isinf", 1, "convert_$T(isinf($0) & 1)"},
    {"isfinite", 1, "convert_$T(isfinite($0) & 1)"},
    {"any", 1, "[|$0 != 0]", "[|$0 != 0]", Builtin::Int},
    {"all", 1, "[&$0 != 0]", "[&$0 != 0]", Builtin::Int},
    {"instance", 0, "brook_instance", "", Builtin::Position},
    {"instanceInGroup", 0, "(int4)((int)get_local_id(0), 0, 0, 0)", "", Builtin::Position},
    {"syncGroup", 0, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)", "", Builtin::Nothing},

    // What older programs took from HLSL and C.
    {"ceil", 1, "ceil($0)"},
    {"trunc", 1, "trunc($0)"},
    {"fabs", 1, "fabs($0)"},
    {"fmin", 2, "fmin($0, $1)"},
    {"fmax", 2, "fmax($0, $1)"},
    {"tan", 1, "tan($0)"},
    {"atan", 1, "atan($0)"},
    {"atan2", 2, "atan2($0, $1)"},
    {"sinh", 1, "sinh($0)"},
    {"cosh", 1, "cosh($0)"},
    {"tanh", 1, "tanh($0)"},
    {"exp2", 1, "exp2($0)"},
    {"log2", 1, "log2($0)"},
    {"log10", 1, "log10($0)"},
    {"step", 2, "step($0, $1)"},
    {"smoothstep", 3, "smoothstep($0, $1, $2)"},
    {"saturate", 1, "fmin(fmax($0, ($T)0), ($T)1)"},
    {"length", 1, "sqrt([+$0 * $0])", "", Builtin::Component},
    {"distance", 2, "sqrt([+($0 - $1) * ($0 - $1)])", "", Builtin::Component},
    {"reflect", 2, "$0 - 2 * [+$0 * $1] * $1"},
    {"degrees", 1, "degrees($0)"},
    {"radians", 1, "radians($0)"},
    {"ldexp", 2, "$0 * exp2(trunc($1 / 2)) * exp2($1 - trunc($1 / 2))"},
    {"frexp", 1, "frexp($0, &$E)", "", Builtin::Same, "convert_$T($E)"},
    {"modf", 1, "$0 - trunc($0)", "", Builtin::Same, "trunc($0)"},
};

} // namespace

const Builtin *find_builtin(std::string_view name) {
  const Builtin *found = std::ranges::find(builtins, name, &Builtin::name);
  // C's names, such as sqrtf.
  if (found == std::end(builtins) && name.ends_with('f'))
    found = std::ranges::find(builtins, name.substr(0, name.size() - 1), &Builtin::name);
  return found == std::end(builtins) ? nullptr : found;
}

bool is_called_by_builtins(std::string_view name) {
  const Builtin *builtin = find_builtin(name);
  const std::string call = std::string(name) + '(';
  return builtin && (builtin->code.find(call) != name.npos || builtin->integer_code.find(call) != name.npos);
}

} // namespace runnel::brcc
