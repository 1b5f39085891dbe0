#!/usr/bin/env python3
"""Renders the path tracer's scene by tiles on a Dask cluster. Tiles that are lost with a worker are rendered again.

pip install pyopencl distributed pillow
runnel run -- python3 tiles.py --workers 4
"""

# The linters run without these packages.
# mypy: disable-error-code="import-not-found, misc"

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyopencl as cl
from distributed import Client, LocalCluster, WorkerPlugin, as_completed, get_worker
from PIL import Image

KERNEL_FILE = Path(__file__).resolve().parent.parent / "path_tracer.cl"
Box = tuple[int, int, int, int]  # Left, top, right and bottom.


class ShareMachine(WorkerPlugin):
    """Gives each worker of a local cluster its own cores and GPU. It runs again in a worker that is restarted."""

    def __init__(self, workers: int) -> None:
        self.workers = workers

    def setup(self, worker: Any) -> None:
        os.environ["RUNNEL_RANK"] = f"{worker.name}/{self.workers}"


def render(source: str, box: Box, size: tuple[int, int], samples: int) -> tuple[Box, bytes, str]:
    """Runs in a worker, which keeps its queue and its program from one tile to the next."""
    worker = get_worker()
    if getattr(worker, "source", None) != source:
        context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        worker.queue, worker.program = cl.CommandQueue(context), cl.Program(context, source).build()
        worker.source = source
    queue = worker.queue
    left, top, right, bottom = box
    pixels = bytearray(4 * (right - left) * (bottom - top))
    tile = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, len(pixels))
    kernel = cl.Kernel(worker.program, "render")
    kernel.set_args(tile, *(number.to_bytes(4, "little") for number in (*size, samples)))
    cl.enqueue_nd_range_kernel(queue, kernel, (right - left, bottom - top), None, (left, top))
    cl.enqueue_copy(queue, pixels, tile)
    return box, bytes(pixels), f"process {os.getpid()}, with {queue.device.max_compute_units} compute units"


@contextmanager
def connect(scheduler: str | None, workers: int) -> Iterator[Client]:
    if scheduler:
        with Client(scheduler) as client:
            yield client
        return
    # Runnel spreads a tile over the worker's cores, so one thread is enough. The dashboard's port is any that is free.
    with (
        LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as local,
        Client(local) as client,
    ):
        register = getattr(client, "register_plugin", None) or client.register_worker_plugin  # Before Dask 2023.9.
        register(ShareMachine(workers))
        yield client


def positive(text: str) -> int:
    if not 0 < int(text) < 2**15:
        raise argparse.ArgumentTypeError("must be from 1 to 32767")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", nargs="?", default="path-tracer.png", help="the picture to write")
    parser.add_argument("--size", type=positive, nargs=2, default=(960, 540), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--samples", type=positive, default=64, help="paths for each pixel")
    parser.add_argument("--tile", type=positive, default=128, help="a tile's side, in pixels")
    parser.add_argument("--workers", type=positive, default=2, help="processes of the local cluster")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="use this cluster in place of a local one")
    options = parser.parse_args()

    (width, height), side = options.size, options.tile
    boxes = [
        (left, top, min(left + side, width), min(top + side, height))
        for top in range(0, height, side)
        for left in range(0, width, side)
    ]
    source, picture = KERNEL_FILE.read_text(), Image.new("RGBA", (width, height))
    with connect(options.scheduler, options.workers) as client:
        tiles = as_completed([client.submit(render, source, box, (width, height), options.samples) for box in boxes])
        for count, tile in enumerate(tiles, 1):
            (left, top, right, bottom), pixels, where = tile.result()
            picture.paste(Image.frombytes("RGBA", (right - left, bottom - top), pixels), (left, top))
            print(f"tile {count} of {len(boxes)}: {where}", flush=True)
    picture.save(options.file)
    print(f"{options.file}: {width} x {height} pixels, {options.samples} paths each")


if __name__ == "__main__":
    main()
