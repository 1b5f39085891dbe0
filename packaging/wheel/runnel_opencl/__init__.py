"""Where the wheel keeps Runnel. PyOpenCL finds the driver without this module being imported."""

from pathlib import Path

# After `pip install --editable`, the package has a second folder, for what was built.
_FOLDER = next((folder for folder in __path__ if Path(folder, "sdk").is_dir()), __path__[0])

#: Has bin/, include/, lib/ and share/, as after `cmake --install`.
PREFIX = Path(_FOLDER, "sdk").resolve()
#: What OCL_ICD_VENDORS or an .icd file should name.
DRIVER = PREFIX / "lib" / "librunnel.so"
