"""Measures what Runnel gains from all cores, against what independent processes gain with the same code."""

import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from drivers import Driver
from measure import Result, run_round
from workload import Workload

SECONDS = 1


def print_scaling(runner: Path, driver: Driver, workloads: list[Workload], cache: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    print(f"{'':<16}{'1 thread, ms':>14}{f'{cores} threads':>14}{f'{cores} processes':>14}{'share':>8}")
    for workload in workloads:

        def seconds(threads: int, workload: Workload = workload) -> float:
            result, settings = Result(), {"RUNNEL_THREADS": str(threads), "RUNNEL_SPECIALISE": "always"}
            command = [str(runner), str(workload.path), "1", str(SECONDS)]
            run_round(command, workload, replace(driver, settings=settings), cache, result)
            if result.error:
                raise SystemExit(f"{workload.path.stem}: {result.error}")
            return result.run[0]

        alone, together = (min(seconds(threads), seconds(threads)) for threads in (1, cores))
        with ThreadPoolExecutor(cores) as pool:
            apart = statistics.harmonic_mean(list(pool.map(seconds, [1] * cores))) / cores
        gains = f"{alone / together:>13.1f}x{alone / apart:>13.1f}x"
        print(f"{workload.path.stem:<16}{1e3 * alone:>14.3g}{gains}{apart / together:>8.2f}", flush=True)
