#include "completion.h"

#include "driver.h"
#include "support/error.h"
#include "support/files.h"

namespace runnel::cli {
namespace {

std::vector<std::string> places_of(const std::string &program, const std::string &shell) {
  if (shell == "bash") return {"bash-completion/completions/" + program};
  if (shell == "fish") return {"fish/vendor_completions.d/" + program + ".fish"};
  return {"zsh/site-functions/_" + program, "zsh/vendor-completions/_" + program}; // The second is Debian's.
}

std::optional<std::string> script_for(const std::string &program, const std::string &shell) {
  for (const std::string &place : places_of(program, shell))
    if (auto script = read_file(own_prefix() / "share" / place, 1 << 20)) return script;
  return std::nullopt;
}

} // namespace

int print_completion(const std::string &shell) {
  const auto script = script_for("runnel", shell);
  require(script.has_value(), CL_INVALID_VALUE, "a part of Runnel is missing: {}",
          (own_prefix() / "share" / places_of("runnel", shell)[0]).string());
  fmt::print("{}{}", *script, script_for("brcc", shell).value_or(""));
  return 0;
}

} // namespace runnel::cli
