"""The path tracer by tiles, on a local Dask cluster."""

import os
import re
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from PIL import Image
from tools import BUILD, RUNNEL, ToolTest

EXAMPLE = Path(__file__).parents[2] / "examples/dask/tiles.py"


class Tiles(ToolTest):
    def test_the_picture_survives_a_killed_worker(self):
        self.output_of(RUNNEL, "run", "--", BUILD / "bin/path-tracer", "whole.png", 16)
        cores = int(re.search(r"compute units +(\d+)", self.output_of(RUNNEL, "devices"))[1])
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RUNNEL_")}
        log = self.folder / "log"
        # The pipe holds fewer lines than there are tiles, so the job cannot end before the worker is killed.
        with subprocess.Popen(
            [RUNNEL, "run", "--", sys.executable, EXAMPLE, "tiles.png", "--samples", "16", "--tile", "64"],
            cwd=self.folder,
            env=inherited | {"XDG_CACHE_HOME": self.folder / "cache", "TMPDIR": self.folder, "RUNNEL_DEVICES": "cpu"},
            stdout=subprocess.PIPE,
            stderr=self.enterContext(log.open("w")),
            bufsize=0,
            pipesize=4096,
        ) as job:
            printed = job.stdout.readline()
            first = re.match(rb"tile 1 of 135: process (\d+)", printed)
            self.assertTrue(first, log.read_text())
            os.kill(int(first[1]), signal.SIGKILL)
            deadline = time.monotonic() + 120
            while "Restarting worker" not in log.read_text():
                self.assertLess(time.monotonic(), deadline, log.read_text())
                time.sleep(0.1)
            printed += job.stdout.read()
        self.assertEqual(job.returncode, 0, log.read_text())
        units = [int(count) for count in re.findall(rb"with (\d+) compute units", printed)]
        self.assertEqual(units, [max(1, cores // 2)] * 135)
        with Image.open(self.folder / "whole.png") as whole, Image.open(self.folder / "tiles.png") as tiles:
            self.assertTrue(whole.tobytes() == tiles.tobytes())


if __name__ == "__main__":
    unittest.main()
