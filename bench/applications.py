"""Times other people's programs on a driver. Each gives the seconds that it needs for a stated amount of work."""

import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from drivers import Driver
from raw_photo import write_raw_photo

Figures = dict[str, float]
HERE = Path(__file__).resolve().parent
LONGEST_RUN = 1800


class RunError(Exception):
    pass


def output_of(driver: Driver, cache: Path, *command: str | Path) -> str:
    done = driver.run([str(word) for word in command], cache, timeout=LONGEST_RUN)
    if done.returncode:
        raise RunError("crashed" if done.returncode < 0 else " ".join((done.stdout + done.stderr).split())[-200:])
    return done.stdout


def find(pattern: str, text: str) -> str:
    if match := re.search(pattern, text, re.MULTILINE):
        return match[1]
    raise RunError(f"no figure in: {' '.join(text.split())[-200:]}")


def hashcat(mode: int, name: str, hashes: float, driver: Driver, cache: Path) -> Figures:
    """hashcat tests each kernel's result before it times it. --force lets it use a driver that it holds outdated."""
    options = "--benchmark --machine-readable --quiet --force --hwmon-disable --backend-ignore-cuda -D 1 -m"
    text = output_of(driver, cache, "hashcat", *options.split(), str(mode))
    return {f"hashcat {name}": hashes / float(find(rf"^1:{mode}:.*:([1-9]\d*)$", text))}


def clblast(driver: Driver, cache: Path) -> Figures:
    text = output_of(driver, cache, sys.executable, HERE / "clblast_client.py")
    return {f"CLBlast {name}": float(find(rf"^{name} (\S+)$", text)) for name in ("SGEMM", "SAXPY")}


def clpeak(test: str, driver: Driver, cache: Path) -> Figures:
    """A figure for each vector size, per 10^9 bytes or operations."""
    rates = re.findall(r"^ +((?:float|double|int)\d*) +: ([\d.]+)$", output_of(driver, cache, "clpeak", test), re.M)
    if not rates:
        raise RunError("no figure")
    kind = "read " if "bandwidth" in test else ""
    return {f"clpeak {kind}{name}": 1 / float(rate) for name, rate in rates}


def darktable(driver: Driver, cache: Path) -> Figures:
    """The default processing of a raw photograph, once its kernels are in the caches."""
    photo, settings = cache / "photo.dng", cache / "darktable/darktablerc"

    def export() -> str:
        (cache / "photo.ppm").unlink(missing_ok=True)
        options = ["--core", "--configdir", str(settings.parent), "--conf", "opencl=true", "-d", "perf"]
        return output_of(driver, cache, "darktable-cli", photo, cache / "photo.ppm", *options)

    if not settings.exists():
        cache.mkdir(parents=True, exist_ok=True)
        write_raw_photo(photo)
        export()
        # darktable switches off a CPU device when it first sees one.
        settings.write_text(re.sub(r"(?m)^(cldevice_v4_\w+=(?:\d+ ){7})1", r"\g<1>0", settings.read_text()))
        export()
    text = export()
    if "`demosaic' on GPU" not in text:
        raise RunError("darktable did not use OpenCL")
    return {"darktable export": float(find(r"pixel pipeline processing took ([\d.]+)", text))}


APPLICATIONS: dict[str, Callable[[Driver, Path], Figures]] = {
    "md5": partial(hashcat, 0, "MD5", 1e9),
    "sha256": partial(hashcat, 1400, "SHA-256", 1e9),
    "bcrypt": partial(hashcat, 3200, "bcrypt", 1e3),
    "clblast": clblast,
    "bandwidth": partial(clpeak, "--global-bandwidth"),
    "float": partial(clpeak, "--compute-sp"),
    "double": partial(clpeak, "--compute-dp"),
    "int": partial(clpeak, "--compute-integer"),
    "darktable": darktable,
}
