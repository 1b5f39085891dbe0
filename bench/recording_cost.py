"""Times each benchmark kernel on this build's driver with and without `runnel record`, in alternating runs."""

import argparse
import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

from workload import read_workload

HERE = Path(__file__).resolve().parent


def run(command: list[str], launch: str, environment: dict[str, str]) -> tuple[float, float]:
    """The seconds of the kernel's launches, and of the whole command."""
    started = time.perf_counter()
    done = subprocess.run(command, input=launch, env=environment, text=True, capture_output=True, check=True)
    return float(done.stdout.split()[-1]), time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", help="names in bench/kernels (default: all)")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    files = [file for file in sorted(HERE.glob("kernels/*.cl")) if not options.kernels or file.stem in options.kernels]
    ratios = []
    print(f"{'kernel':<16}{'plain ms':>12}{'recorded ms':>12}{'launches':>10}{'process':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "OCL_ICD_VENDORS": str(options.build / "vendors"), "XDG_CACHE_HOME": scratch}
        record = [str(options.build / "bin/runnel"), "record", "-o", f"{scratch}/recording", "--"]
        for file in files:
            command = [str(options.build / "bin/bench-runner"), str(file), "1", "0.2"]
            launch = read_workload(file, small=False).launch
            rounds = [
                run(command, launch, environment) + run(record + command, launch, environment)
                for _ in range(options.rounds)
            ]
            plain, plain_process, recorded, recorded_process = map(min, zip(*rounds, strict=True))
            launches, process = recorded / plain, recorded_process / plain_process
            ratios.append((launches, process))
            print(f"{file.stem:<16}{plain * 1e3:>12.5f}{recorded * 1e3:>12.5f}{launches:>10.2f}{process:>10.2f}")
    means = (math.prod(column) ** (1 / len(column)) for column in zip(*ratios, strict=True))
    print(f"{'geometric mean':<40}" + "".join(f"{mean:>10.2f}" for mean in means))


if __name__ == "__main__":
    main()
