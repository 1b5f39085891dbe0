"""Finds OpenCL drivers that have a device of the wanted kind, and runs programs on one of them alone."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

SHORT_NAMES = {"Portable Computing Language": "PoCL", "Intel(R) OpenCL": "Intel"}


@dataclass(frozen=True)
class Driver:
    vendors: Path
    """A folder with this driver's .icd file alone."""
    settings: dict[str, str] = field(default_factory=dict)
    name: str = ""
    version: str = ""
    device: str = ""

    libraries: Path | None = None
    """Those of the conda environment that it is in."""

    def environment(self, cache: Path) -> dict[str, str]:
        cache.mkdir(parents=True, exist_ok=True)
        env = {**os.environ, "OCL_ICD_VENDORS": f"{self.vendors}/", "XDG_CACHE_HOME": str(cache), **self.settings}
        env.pop("OCL_ICD_FILENAMES", None)
        env["CUDA_CACHE_PATH"] = str(cache)
        if self.libraries:  # A C++ client would load the system's, which is too old for the driver.
            env["LD_PRELOAD"] = str(self.libraries / "libstdc++.so.6")
        return env

    def run(
        self, command: list[str], cache: Path, text: str = "", timeout: float = 120
    ) -> subprocess.CompletedProcess[str]:
        env = self.environment(cache)
        return subprocess.run(
            command, input=text, env=env, text=True, capture_output=True, timeout=timeout, check=False
        )


def identify(icd: Path, settings: dict[str, str], runner: Path, scratch: Path) -> Driver | None:
    """Returns None for a driver that does not load or has no such device."""
    libraries = (icd.absolute().parent / "../../../lib").resolve()
    in_conda = (libraries.parent / "conda-meta").is_dir()
    driver = Driver(Path(tempfile.mkdtemp(dir=scratch)), settings, libraries=libraries if in_conda else None)
    (driver.vendors / icd.name).write_bytes(icd.read_bytes())
    done = driver.run([str(runner)], scratch / "probe")
    if done.returncode:
        print(f"Leaving out {icd}: {done.stderr.strip()}", file=sys.stderr)
        return None
    platform, version, device = done.stdout.splitlines()[-3:]
    name = " ".join([SHORT_NAMES.get(platform, platform), *(f"{key}={value}" for key, value in settings.items())])
    return replace(driver, name=name, version=version, device=device)


def icd_files(place: Path) -> list[Path]:
    return [place] if place.is_file() else sorted([*place.glob("*.icd"), *place.glob("etc/OpenCL/vendors/*.icd")])


def find_peers(named: list[str], runner: Path, scratch: Path) -> list[Driver]:
    """Each name is PATH[,VARIABLE=VALUE...]. With none, looks in the system and in the active conda environment."""
    peers = []
    for entry in named or filter(None, ["/etc/OpenCL/vendors", os.environ.get("CONDA_PREFIX")]):
        place, *assignments = entry.split(",")
        settings = {key: value for key, _, value in (assignment.partition("=") for assignment in assignments)}
        found = [peer for icd in icd_files(Path(place)) if (peer := identify(icd, settings, runner, scratch))]
        if named and not found:
            raise SystemExit(f"There is no driver with a suitable device in {place}")
        peers += [peer for peer in found if named or peer.name != "Runnel"]
    # Intel's runtime is sometimes faster at a width that it would not choose.
    width_8 = {"CL_CONFIG_CPU_VECTORIZER_MODE": "8"}
    return peers + [replace(peer, name="Intel, width 8", settings=width_8) for peer in peers if peer.name == "Intel"]
