// Lets Khronos's ICD loader take a library from OCL_ICD_VENDORS, as ocl-icd does, by being named in OCL_ICD_FILENAMES.
// The driver itself cannot be named in both: recent ocl-icd reads both, and would list it twice.
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef void *Lookup(const char *name);

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name) {
  // ocl-icd passes over a library without this function. Khronos's loader finds it through the platform.
  if (!name || strcmp(name, "clGetPlatformInfo") == 0) return NULL;
  const char *library = getenv("OCL_ICD_VENDORS");
  void *driver = library && *library ? dlopen(library, RTLD_NOW | RTLD_LOCAL) : NULL;
  Lookup *lookup = driver ? (Lookup *)dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
  return lookup && lookup != clGetExtensionFunctionAddress ? lookup(name) : NULL;
}
