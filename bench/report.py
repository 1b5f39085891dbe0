"""Shows the measurements as text, as a Markdown table and as an SVG chart."""

import math
import os
from html import escape

from drivers import Driver
from measure import Row, geometric_mean


def figure(value: float, unit: str = "") -> str:
    return "-" if math.isnan(value) else f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}{unit}"


def cells(row: Row) -> list[str]:
    return [row.name, *(figure(1e3 * time) for time in row.seconds), figure(row.ratio, "x")]


def headings(drivers: list[Driver]) -> list[str]:
    return ["milliseconds", *(driver.name for driver in drivers), "ratio"]


def text_line(words: list[str], note: str = "") -> str:
    return (f"{words[0]:<22}" + "".join(f" {word:>14}" for word in words[1:]) + f"  {note}").rstrip()


def summary(kernels: list[Row]) -> str:
    """The launch_* kernels measure overhead, and stay out of the mean."""
    ratios = [row.ratio for row in kernels if not math.isnan(row.ratio) and not row.name.startswith("launch_")]
    failed = ", ".join(row.name for row in kernels if row.failed) or "none"
    mean, worst = figure(geometric_mean(ratios), "x"), figure(min(ratios, default=math.nan), "x")
    return f"Geometric mean of {len(ratios)} kernels: {mean}. Lowest: {worst}. Failed: {failed}."


def markdown(drivers: list[Driver], kernels: list[Row], overheads: list[Row]) -> str:
    table = [[*headings(drivers), "note"], ["---", *["---:"] * (len(drivers) + 1), "---"]]
    table += [[*cells(row), row.note] for row in kernels + overheads]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in table]
    versions = ", ".join(f"{driver.name} {driver.version}" for driver in drivers if not driver.settings)
    machine = f"{drivers[0].device}, {len(os.sched_getaffinity(0))} hardware threads. {versions}."
    return "\n".join([*lines, "", summary(kernels), "", machine, ""])


def chart(kernels: list[Row]) -> str:
    """Bars from 1x on a logarithmic axis, so that a loss looks as large as the same gain."""
    rows = sorted((row for row in kernels if not math.isnan(row.ratio)), key=lambda row: -row.ratio)
    powers = [math.log2(row.ratio) for row in rows]
    first, last = math.floor(min([-1.0, *powers])), math.ceil(max([1.0, *powers]))
    width, left, right, top, pitch = 760, 170, 60, 56, 20
    bottom = top + pitch * len(rows)

    def x(power: float) -> float:
        return round(left + (power - first) / (last - first) * (width - left - right), 1)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 12}" width="{width}"'
        ' font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="20" font-size="14">Speed of Runnel relative to the fastest other driver</text>',
    ]
    for power in range(first, last + 1):
        parts.append(f'<path d="M{x(power)} {top - 6}V{bottom}" stroke="{"#ddd" if power else "#222"}"/>')
        parts.append(f'<text x="{x(power)}" y="{top - 12}" text-anchor="middle">{2.0**power:g}x</text>')
    for place, (row, end) in enumerate(zip(rows, powers, strict=True)):
        y, colour = top + pitch * place, "#2b6cb0" if end >= 0 else "#c05621"
        parts.append(f'<text x="{left - 8}" y="{y + 12}" text-anchor="end">{escape(row.name)}</text>')
        parts.append(f'<path d="M{x(0)} {y + 8}H{x(end)}" stroke="{colour}" stroke-width="14"/>')
        parts.append(f'<text x="{x(max(end, 0)) + 5}" y="{y + 12}">{figure(row.ratio, "x")}</text>')
    return "\n".join([*parts, "</svg>", ""])
