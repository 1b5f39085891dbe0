"""Where the wheel keeps Runnel. PyOpenCL finds the driver without this module being imported."""

from pathlib import Path

#: Has bin/, include/, lib/ and share/, as after `cmake --install`.
PREFIX = Path(__file__).resolve().parent / "sdk"
#: What OCL_ICD_VENDORS or an .icd file should name.
DRIVER = PREFIX / "lib" / "librunnel.so"
