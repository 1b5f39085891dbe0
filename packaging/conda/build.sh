#!/usr/bin/env bash
set -euo pipefail

if [[ -z ${RUNNEL_BUILD_DIR-} ]]; then
  RUNNEL_BUILD_DIR=$PWD/build
  cmake --preset portable -DRUNNEL_CONDA_PREFIX="$BUILD_PREFIX" -DRUNNEL_BUILD_TESTS=OFF
  ninja -C build product
fi
cmake --install "$RUNNEL_BUILD_DIR" --prefix "$PREFIX"
cd "$PREFIX"

# The environment's loader finds the driver, and the tools use that loader. conda rewrites the prefix in a text file.
echo "$PREFIX/lib/librunnel.so" >etc/OpenCL/vendors/runnel.icd
ln -sf ../libOpenCL.so.1 lib/runnel
rm -r sdk
mkdir lib/runnel/sdk
ln -s ../../../{bin,include,lib} lib/runnel/sdk
