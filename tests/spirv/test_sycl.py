"""The SYCL example, built with DPC++, under each tool. scripts/test-sycl installs that and runs this."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "examples/sycl/histogram.cpp"
RUNNEL = ROOT / "build/bin/runnel"
PREFIX = Path(os.environ["SYCL_PREFIX"])


def line_with(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


class Sycl(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.environment = {
            "PATH": f"{PREFIX}/bin:{os.environ['PATH']}",
            "CONDA_PREFIX": str(PREFIX),
            "XDG_CACHE_HOME": str(cls.folder),
            "RUNNEL_DEVICES": "cpu",
        }
        paths = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib"]
        for name, level in [("SOUND", "-O0"), ("OVERRUN", "-O2"), ("RACE", "-O2")]:
            command = ["icpx", "-fsycl", "-g", level, f"-D{name}", *paths, SOURCE, "-o", cls.folder / name]
            subprocess.run(command, env=cls.environment, check=True)

    def runnel(self, *words, statuses=(0,)):
        done = subprocess.run(
            [RUNNEL, *words], env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=200
        )
        self.assertIn(done.returncode, statuses, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_it_runs_and_draws_no_report(self):
        for tool in ("run", "check"):
            self.assertEqual(self.runnel(tool, "--", "./SOUND"), "Runnel: the counts are right\n")

    def test_faults_are_reported_at_their_lines(self):
        # A program that notices its wrong counts exits with 1, which the checker keeps.
        for name, kind, mark in [("OVERRUN", "out-of-bounds", "The overrun"), ("RACE", "data-race", "The race")]:
            report = self.runnel("check", "--", f"./{name}", statuses=(1, 66))
            self.assertRegex(
                report, rf"\[{kind}\]\n  in kernel 'main::.*CountLetters'\n.*\n.*histogram.cpp:{line_with(mark)}:"
            )

    def test_the_debugger_stops_in_the_lambda(self):
        place = f"histogram.cpp:{line_with('partial[letter')}"
        shown = self.runnel(
            "debug",
            "--break",
            place,
            "--work-item",
            "5",
            "-batch",
            "-ex",
            "run",
            "-ex",
            "print letter",
            "--",
            "./SOUND",
        )
        self.assertIn("$1 = 25\n", shown)

    def test_a_recording_replays(self):
        self.assertNotIn("not recorded", self.runnel("record", "-o", "run.rec", "--", "./SOUND"))
        self.assertIn("1 of 1 read", self.runnel("replay", "run.rec"))

    def test_the_profile_names_the_kernel(self):
        self.assertIn("::CountLetters", self.runnel("profile", "--", "./SOUND"))


if __name__ == "__main__":
    unittest.main()
