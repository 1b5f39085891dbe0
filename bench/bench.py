"""Times Runnel and other OpenCL CPU drivers on the same kernels, and checks that their results agree.

A ratio is the fastest other driver's time over Runnel's, so above 1 means ahead. The exit status is 1 if Runnel fails
to run a kernel, or agrees with no other driver on its result.
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import report
from applications import APPLICATIONS, Figures, RunError
from drivers import Driver, find_peers, identify
from growth import print_growth
from measure import Result, Row, kernel_row, overhead_rows, run_round
from scaling import print_scaling
from workload import Workload, read_workload

HERE = Path(__file__).resolve().parent


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument(
        "peers",
        nargs="*",
        metavar="PATH[,VARIABLE=VALUE...]",
        help="an .icd file, a folder of them, or a conda environment (default: the system's and the active one's)",
    )
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="Runnel's build folder")
    parser.add_argument("--kernels", type=Path, default=HERE / "kernels", help="a folder of kernel files")
    parser.add_argument(
        "--held-out",
        action="store_const",
        dest="kernels",
        const=HERE / "held-out",
        help="time the kernels that the compiler is never tuned on",
    )
    parser.add_argument("--applications", action="store_true", help="time hashcat, CLBlast, clpeak and darktable")
    parser.add_argument("--growth", action="store_true", help="measure how Runnel's builds grow with the kernel")
    parser.add_argument("--scaling", action="store_true", help="measure what Runnel gains from all cores")
    parser.add_argument("--caches", type=Path, metavar="DIR", help="keep what the applications compile here")
    parser.add_argument("--only", default="", help="kernel or application names, separated by commas")
    parser.add_argument("--small", action="store_true", help="use tiny sizes, to check results only")
    parser.add_argument("--gpu", action="store_true", help="time the kernels on GPUs, at their larger sizes")
    parser.add_argument("--rounds", type=int, default=3, help="processes for each driver and kernel (default: 3)")
    parser.add_argument("--seconds", type=float, default=0.2, help="timing budget of each process (default: 0.2)")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write the table here")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="also write a chart here")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.gpu and (options.applications or options.scaling):
        parser.error("--applications and --scaling are for the CPU")
    return options


def choose_workloads(options: argparse.Namespace) -> list[Workload]:
    files = {file.stem: file for file in sorted(options.kernels.glob("*.cl"))}
    names = options.only.split(",") if options.only else list(files)
    if not names or not set(names) <= set(files):
        raise SystemExit(f"The kernels in {options.kernels} are: {', '.join(files) or 'none'}")
    return [read_workload(files[name], options.small, options.gpu) for name in names]


def measure_all(
    options: argparse.Namespace, runner: Path, drivers: list[Driver], scratch: Path
) -> tuple[list[Row], list[Row]]:
    seed = str(random.getrandbits(32)) if not options.small else "1"
    workloads = choose_workloads(options)
    rows, kernels = [], []
    print(report.text_line(report.headings(drivers)))
    for workload in workloads:
        command = [str(runner), str(workload.path), seed, str(options.seconds)]
        results = [Result() for _ in drivers]
        for _ in range(options.rounds):
            for place, driver in enumerate(drivers):
                run_round(command, workload, driver, scratch / f"cache-{place}-{workload.path.stem}", results[place])
        kernels.append(results)
        rows.append(kernel_row(workload, drivers, results))
        print(report.text_line(report.cells(rows[-1]), rows[-1].note), flush=True)
    return rows, overhead_rows(kernels)


def measure_applications(options: argparse.Namespace, drivers: list[Driver], caches: Path) -> list[Row]:
    names = options.only.split(",") if options.only else list(APPLICATIONS)
    if not set(names) <= set(APPLICATIONS):
        raise SystemExit(f"The applications are: {', '.join(APPLICATIONS)}")
    rows = []
    print(report.text_line(report.headings(drivers)))
    for name in names:
        columns: list[Figures] = [{} for _ in drivers]
        notes = set()
        for place, driver in list(enumerate(drivers)) * options.rounds:
            try:
                for figure, time in APPLICATIONS[name](driver, caches.absolute() / f"{place}-{name}").items():
                    columns[place][figure] = min(time, columns[place].get(figure, math.inf))
            except (RunError, OSError, subprocess.TimeoutExpired) as error:
                notes.add(f"{driver.name}: {error}")
        for figure in max(columns, key=len) or [name]:
            seconds = [column.get(figure, math.nan) for column in columns]
            rows.append(Row(figure, seconds, "; ".join(sorted(notes)), figure not in columns[0]))
            print(report.text_line(report.cells(rows[-1]), rows[-1].note), flush=True)
    return rows


def main() -> int:
    options = parse_options()
    os.environ["BENCH_DEVICE"] = "gpu" if options.gpu else "cpu"  # For the runner.
    runner, icd = options.build / "bin/bench-runner", options.build / "vendors/runnel.icd"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        runnel = identify(icd, {}, runner, scratch) if icd.exists() and runner.exists() else None
        if not runnel:
            raise SystemExit(f"There is no working build{' with a GPU' * options.gpu} in {options.build}")
        if options.growth:
            print_growth(runner, runnel)
            return 0
        if options.scaling:
            print_scaling(runner, runnel, choose_workloads(options), scratch / "cache")
            return 0
        drivers = [runnel, *find_peers(options.peers, runner, scratch)]
        if len(drivers) == 1:
            print("No other driver was found, so there is nothing to compare with.", file=sys.stderr)
        if options.applications:
            kernels, overheads = measure_applications(options, drivers, options.caches or scratch), list[Row]()
        else:
            kernels, overheads = measure_all(options, runner, drivers, scratch)
    for row in overheads:
        print(report.text_line(report.cells(row)))
    print(report.summary(kernels))
    if options.markdown:
        options.markdown.write_text(report.markdown(drivers, kernels, overheads))
    if options.svg:
        options.svg.write_text(report.chart(kernels))
    return 1 if any(row.failed for row in kernels) else 0


if __name__ == "__main__":
    sys.exit(main())
