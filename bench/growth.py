"""Measures how a cold build's time and memory grow with the size of a kernel."""

import os
import subprocess
import tempfile
from pathlib import Path

from drivers import Driver

USUAL_STEPS = 20
LAUNCH = "global 256\ngroup 64\nout uint 256 zero\nin uint 1024 ramp 1 0\nvalue uint 3"
STEPS = {
    "arithmetic": "x = rotate(x + y, {n}u % 31 + 1) ^ y; y = y * 2654435761u + (x >> 7) + {n};",
    "math": "x += as_uint(sin(as_float(y >> 9 | 0x3f800000)) * {n}) >> 3; y ^= x;",
    "look-ups": "x += in[(x ^ y) & 1023] + {n}; y ^= x >> 3;",
    "branches": "if ((x >> {n} % 29) & 1) {{ out[id] = x; x = x * 3 + y; }} else y += x ^ {n};",
    "loops": "for (uint i = 0; i < count; ++i) x = x * 5 + in[i + {n}];",
    "barriers": "if (count > {n} % 7) {{ shared[id % 64] = x; barrier(1); x += shared[(id + {n}) % 64]; barrier(1); }}",
}


def source(step: str, steps: int) -> str:
    body = "\n".join(step.format(n=n) for n in range(steps))
    return f"""kernel void run(global uint *out, global const uint *in, uint count) {{
local uint shared[64];
uint id = get_global_id(0), x = in[id], y = id;
{body}
out[id] = x + y;
}}"""


def cold_build(runner: Path, driver: Driver, text: str) -> tuple[float, float]:
    """Processor seconds and peak MiB of a process that builds and runs the kernel."""
    with tempfile.TemporaryDirectory() as folder:
        kernel = Path(folder, "kernel.cl")
        kernel.write_text(text)
        env = driver.environment(Path(folder)) | {"RUNNEL_SPECIALISE": "never"}
        child = subprocess.Popen([runner, kernel, "1", "0"], env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        assert child.stdin
        with child.stdin as launch:
            launch.write(LAUNCH.encode())
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"This kernel failed:\n{text}")
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def print_growth(runner: Path, driver: Driver) -> None:
    seconds, memory = cold_build(runner, driver, source("", 0))
    print(f"An empty kernel takes {seconds:.3f} s and {memory:.0f} MiB. Beyond that, for 1, 10 and 25 times the size:")
    for kind, step in STEPS.items():
        costs = [cold_build(runner, driver, source(step, USUAL_STEPS * times)) for times in (1, 10, 25)]
        print(f"{kind:<12}" + "".join(f"{time - seconds:8.2f} s {peak - memory:5.0f} MiB" for time, peak in costs))
