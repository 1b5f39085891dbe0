"""What must hold of Runnel however it was installed."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["RUNNEL_BUILD_DIR"])
SOURCE = Path(__file__).resolve().parents[2]
SAMPLES = Path(__file__).resolve().parent / "samples"
SKIPPED = 77
IS_PORTABLE = "\nRUNNEL_CONDA_PREFIX:" in (BUILD / "CMakeCache.txt").read_text()

# All that manylinux promises, of what a C++ program may want; and the ICD loader.
SYSTEM_LIBRARIES = {"ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1", "libc.so.6", "libm.so.6", "libdl.so.2"}
SYSTEM_LIBRARIES |= {"libpthread.so.0", "librt.so.1", "libgcc_s.so.1", "libstdc++.so.6"}
LOADER = "libOpenCL.so.1"


class Installation(unittest.TestCase):
    """A subclass installs under `folder`, and sets `prefix` and `commands`, the folder that goes on the PATH."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.commands = None

    @classmethod
    def execute(cls, *words, **settings):
        steering = ("RUNNEL_", "OCL_ICD", "OPENCL_", "LD_LIBRARY_PATH", "PYTHON", "PYOPENCL_", "PYTEST_", "MANPATH")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(steering)}
        environment |= {"XDG_CACHE_HOME": cls.folder / "cache", "RUNNEL_DEVICES": "cpu"}
        if cls.commands:
            environment["PATH"] = f"{cls.commands}:{environment['PATH']}"
        return subprocess.run(
            words,
            cwd=cls.folder,
            env=environment | settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )

    @classmethod
    def output_of(cls, *words, status=0, **settings):
        ended = cls.execute(*words, **settings)
        if ended.returncode != status:
            raise AssertionError(f"{words} ended with {ended.returncode}, not {status}:\n{ended.stdout}")
        return ended.stdout


class Promises:
    """The tests that every kind of package must pass."""

    def binaries(self):
        files = [path for name in ("bin", "lib") for path in (self.prefix / name).iterdir() if path.is_file()]
        self.assertGreaterEqual(len(files), 9)
        return files

    def test_the_path_tracer_runs(self):
        self.assertIn("(CPU)", self.output_of("runnel", "devices"))
        self.output_of("runnel", "run", "--", "runnel-path-tracer", "picture.png", "1")
        self.assertGreater((self.folder / "picture.png").stat().st_size, 100_000)

    def test_a_brook_program_is_checked_recorded_and_replayed(self):
        self.output_of("brcc", "-o", "row_sums", self.prefix / "share/runnel/examples/brook/row_sums.br")
        library = self.prefix / "lib"
        self.output_of("g++", "-I", self.prefix / "include", "row_sums.cpp", "-L", library, "-lbrook_d", "-o", "sums")
        settings = {"LD_LIBRARY_PATH": library}
        self.assertEqual(self.output_of("./sums", **settings), "42.00 \n60.00 \n")
        self.output_of("runnel", "check", "--checks", "all,-leaks", "--", "./sums", **settings)
        self.output_of("runnel", "record", "-o", "sums.rec", "--", "runnel", "run", "--", "./sums", **settings)
        self.output_of("runnel", "replay", "sums.rec")

    def test_the_checker_finds_a_fault(self):
        self.output_of("g++", SAMPLES / "overrun.cpp", "-lOpenCL", "-o", "overrun")
        self.assertIn("out-of-bounds write", self.output_of("runnel", "check", "--", "./overrun", status=66))

    def test_nothing_needs_llvm_or_an_unusual_library(self):
        bundled = {path.name for path in self.prefix.glob("lib/runnel/*")}
        for binary in self.binaries():
            needed = set(re.findall(r"\(NEEDED\).*\[(.*)\]", self.output_of("readelf", "-d", binary)))
            self.assertIn("libc.so.6", needed)
            self.assertEqual(needed - SYSTEM_LIBRARIES - bundled - {LOADER}, set(), binary)

    def test_the_driver_has_a_new_and_a_delete_of_its_own(self):
        """A host may replace one of them for the libraries that it loads, and not the other."""
        imports = self.output_of("nm", "--dynamic", "--undefined-only", "--demangle", self.prefix / "lib/librunnel.so")
        self.assertIn("malloc", imports)
        self.assertNotIn("operator", imports)

    @unittest.skipUnless(shutil.which("man"), "needs man")
    def test_man_and_bash_find_their_files_beside_the_commands(self):
        self.assertTrue(self.output_of("man", "--where", "runnel-check").startswith(str(self.commands.parent)))
        script = (self.commands.parent / "share/bash-completion/completions/runnel").read_text()
        self.assertIn(script, self.output_of("runnel", "completion", "bash"))
        self.assertIn("#compdef runnel", self.output_of("runnel", "completion", "zsh"))

    def test_gdb_has_the_drivers_symbols(self):
        self.assertIn(".symtab", self.output_of("readelf", "-S", self.prefix / "lib/librunnel.so"))

    def test_no_file_names_the_checkout(self):
        names = [os.fsencode(f"{folder}/") for folder in (SOURCE, BUILD)]
        files = [path for name in ("bin", "lib") for path in (self.prefix / name).rglob("*") if path.is_file()]
        for path in files:
            contents = path.read_bytes()
            self.assertFalse(any(b"\0" + name in contents or b'"' + name in contents for name in names), path)

    def test_each_licence_that_is_listed_is_there(self):
        licences = self.prefix / "share/doc/runnel/licenses"
        listed = set(re.findall(r"`([\w-]+\.txt)`", (licences / "README.md").read_text()))
        self.assertIn("llvm.txt", listed)
        self.assertEqual(listed, {path.name for path in licences.glob("*.txt")})
        self.assertTrue((licences.parent / "LICENSE").is_file())
