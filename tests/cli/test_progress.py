"""A long replay shows its progress on a terminal, and only there."""

import os
import pty
import re
import subprocess
import sys
import unittest

from tools import BUILD, RUNNEL, ToolTest

# Each launch prints more than a pipe holds, so the replay waits for whoever reads its output.
PROGRAM = """
import pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, 'kernel void talk() { printf("%99d\\\\n", 1); }').build().talk
for _ in range(4):
    kernel(queue, (2000,), None)
queue.finish()
"""


class Progress(ToolTest):
    def test_a_replay_counts_the_launches_that_have_run(self):
        self.output_of(RUNNEL, "record", "-o", "run.rec", "--", sys.executable, "-c", PROGRAM)
        self.assertEqual(self.execute(RUNNEL, "replay", "run.rec").stderr, "")
        screen, terminal = pty.openpty()
        environment = {"OCL_ICD_VENDORS": BUILD / "vendors", "XDG_CACHE_HOME": self.folder / "cache"}
        command = [RUNNEL, "replay", self.folder / "run.rec"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=terminal) as replay:
            os.close(terminal)
            replay.stdout.read(2 * 200_000 + 50_000)
            shown = b""
            while b"Replaying: 2 of 4 launches (50%)" not in shown:
                shown += os.read(screen, 4096)
                self.assertIsNone(re.search(rb"[34] of 4|, 60 s", shown), shown)
            self.assertIn(b"total ms", replay.stdout.read())
        self.assertEqual(replay.returncode, 0)
        self.assertRegex(shown + os.read(screen, 1 << 16), rb"\r +\r$")


if __name__ == "__main__":
    unittest.main()
