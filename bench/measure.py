"""Times one kernel on several drivers, and compares what they computed. The first driver is the subject."""

import math
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from drivers import Driver
from workload import Workload


@dataclass
class Result:
    """One driver on one kernel. Each series has an entry for each round, the first with a cold cache."""

    startup: list[float] = field(default_factory=list)
    build: list[float] = field(default_factory=list)
    run: list[float] = field(default_factory=list)
    digests: list[list[str]] = field(default_factory=list)
    error: str = ""


@dataclass
class Row:
    name: str
    seconds: list[float]
    """For each driver; NaN where it failed."""
    note: str = ""
    failed: bool = False

    @property
    def ratio(self) -> float:
        """The fastest peer's time over the subject's."""
        fastest = min((time for time in self.seconds[1:] if not math.isnan(time)), default=math.nan)
        return math.nan if self.failed else fastest / self.seconds[0]


def run_round(command: list[str], workload: Workload, driver: Driver, cache: Path, result: Result) -> None:
    try:
        done = driver.run(command, cache, workload.launch)
    except subprocess.TimeoutExpired as timeout:
        result.error = f"no answer in {timeout.timeout:.0f} s"
        return
    rows = [line.split() for line in done.stdout.splitlines() if line.strip()]
    times = [row[1:] for row in rows if row[0] == "times"]
    if done.returncode or not times:
        result.error = "crashed" if done.returncode < 0 else " ".join(done.stderr.split())[-300:] or "failed"
        return
    for series, value in zip((result.startup, result.build, result.run), times[0], strict=True):
        series.append(float(value))
    result.digests = [row[1:] for row in rows if row[0] == "digest"]


def agree(ours: Result, theirs: Result, tolerance: float) -> bool:
    def close(a: list[str], b: list[str]) -> bool:
        return all(math.isclose(float(x), float(y), rel_tol=tolerance) for x, y in zip(a, b, strict=True))

    pairs = zip(ours.digests, theirs.digests, strict=True)
    return all(a[0] == b[0] or (tolerance > 0 and close(a[1:], b[1:])) for a, b in pairs)


def kernel_row(workload: Workload, drivers: list[Driver], results: list[Result]) -> Row:
    ours, peers = results[0], [peer for peer in results[1:] if not peer.error]
    wrong = not ours.error and bool(peers) and not any(agree(ours, peer, workload.tolerance) for peer in peers)
    notes = [f"{driver.name}: {result.error}" for driver, result in zip(drivers, results, strict=True) if result.error]
    seconds = [math.nan if result.error else min(result.run) for result in results]
    return Row(workload.path.stem, seconds, "; ".join(notes + ["RESULT DIFFERS"] * wrong), wrong or bool(ours.error))


def geometric_mean(values: list[float]) -> float:
    return math.exp(sum(map(math.log, values)) / len(values)) if values else math.nan


def overhead_rows(kernels: list[list[Result]]) -> list[Row]:
    """Means over the kernels that every driver ran."""
    columns = list(zip(*(results for results in kernels if not any(result.error for result in results)), strict=True))
    if not columns:
        return []
    costs: dict[str, Callable[[Result], float]] = {
        "(start-up)": lambda result: min(result.startup),
        "(cold build)": lambda result: result.build[0],
    }
    if len(columns[0][0].build) > 1:
        costs["(warm build)"] = lambda result: min(result.build[1:])
    return [
        Row(name, [geometric_mean([cost(r) for r in column]) for column in columns]) for name, cost in costs.items()
    ]
