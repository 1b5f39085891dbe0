#include "validator.h"

#include <spirv-tools/libspirv.h>

#include <cstring>

char *runnel_find_invalidity(const uint32_t *words, size_t count) {
  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_validator_options options = spvValidatorOptionsCreate();
  spvValidatorOptionsSetFriendlyNames(options, false);
  spv_const_binary_t module{words, count};
  spv_diagnostic diagnostic = nullptr;
  const bool is_valid = spvValidateWithOptions(context, options, &module, &diagnostic) == SPV_SUCCESS;
  char *fault = is_valid ? nullptr : strdup(diagnostic ? diagnostic->error : "the validator gives no reason");
  spvDiagnosticDestroy(diagnostic);
  spvValidatorOptionsDestroy(options);
  spvContextDestroy(context);
  return fault;
}
