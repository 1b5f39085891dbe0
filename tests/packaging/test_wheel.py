"""The wheel, in a new virtual environment with PyPI's PyOpenCL and pytest."""

import json
import re
import shutil
import subprocess
import sys
import unittest
import xml.etree.ElementTree as xml
from pathlib import Path

import installation
from installation import BUILD, SAMPLES, SOURCE

PLATFORMS = "import pyopencl; print(*(platform.name for platform in pyopencl.get_platforms()), sep='\\n')"
DOUBLING = """
import numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
assert (2 * pyopencl.array.to_device(queue, numpy.ones(8, "f4"))).get()[7] == 2
assert "libOpenCL-" in open("/proc/self/maps").read()
"""


class Wheel(installation.Installation, installation.Promises):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.output_of(SOURCE / "packaging/wheel/make", BUILD, cls.folder)
        (cls.wheel,) = cls.folder.glob("runnel_opencl-*-py3-none-manylinux_*.whl")
        cls.venv = cls.folder / "my venv"
        cls.output_of(sys.executable, "-m", "venv", cls.venv)
        cls.commands = cls.venv / "bin"
        cls.output_of(
            "pip", "install", "--no-compile", "--requirement", Path(__file__).resolve().with_name("requirements.txt")
        )
        cls.files_before = cls.files()
        cls.output_of("pip", "install", "--no-index", cls.wheel)
        cls.prefix = Path(cls.output_of("python", "-m", "runnel_opencl").strip())
        shutil.copytree(SAMPLES, cls.folder / "suite")

    @classmethod
    def files(cls):
        return {path for path in cls.venv.rglob("*") if path.is_file() and "__pycache__" not in path.parts}

    def platforms(self, *launcher, **settings):
        return sorted(self.output_of(*launcher, "python", "-c", PLATFORMS, **settings).splitlines())

    def pytest(self, *options, **expected):
        return self.output_of("pytest", "suite/suite.py", *options, **expected)

    def test_pyopencl_lists_runnel_beside_the_systems_drivers(self):
        self.assertIn("Runnel", self.platforms())
        vendors = self.folder / "vendors"
        self.assertEqual(self.platforms(OPENCL_VENDOR_PATH=vendors), ["Runnel"])
        vendors.mkdir()
        self.assertEqual(self.platforms(OPENCL_VENDOR_PATH=vendors), ["Runnel"])
        shutil.copy(BUILD / "vendors/runnel.icd", vendors / "another.icd")
        self.assertEqual(self.platforms(OPENCL_VENDOR_PATH=vendors), ["Runnel", "Runnel"])
        self.assertEqual(self.platforms("runnel", "run", "--", OPENCL_VENDOR_PATH=vendors), ["Runnel"])

    def test_record_works_through_pyopencls_own_loader(self):
        self.output_of("runnel", "record", "-o", "run.rec", "--", "runnel", "run", "--", "python", "-c", DOUBLING)
        self.assertIn("1 of 1 reads gave the recorded bytes", self.output_of("runnel", "replay", "run.rec"))

    def test_the_doctor_sees_the_registration(self):
        self.assertIn("the wheel has registered Runnel", self.output_of("runnel", "doctor"))

    def test_the_tools_bring_their_own_loader(self):
        for binary in self.binaries():
            for loader in re.findall(r"libOpenCL\.so\.1 => (.*) \(", self.output_of("ldd", binary)):
                self.assertEqual(Path(loader).resolve(), self.prefix / "lib/runnel/libOpenCL.so.1")

    def test_a_program_is_lent_the_loader_only_where_the_system_has_none(self):
        has_loader = self.output_of("true", LD_PRELOAD="libOpenCL.so.1") == ""
        lent = "" if has_loader else str(self.prefix / "lib/runnel")
        self.assertEqual(self.output_of("runnel", "run", "--", "sh", "-c", 'printf %s "$LD_LIBRARY_PATH"'), lent)

    def test_a_program_inherits_no_ignored_signal_from_python(self):
        status = ("grep", "SigIgn", "/proc/self/status")
        self.assertEqual(self.output_of("runnel", "run", "--", *status), self.output_of(*status))

    def test_pytest_fails_each_test_that_causes_a_report(self):
        for options in ([], ["-n", "2"]):
            with self.subTest(options):
                log = self.folder / f"log{len(options)}"
                output = self.pytest("--runnel-check", "--junitxml=out.xml", *options, status=1, RUNNEL_CHECK_LOG=log)
                self.assertNotIn("outside the tests", output)
                self.assertIn("its own failure", output)
                self.assertEqual(json.loads(log.read_text().splitlines()[0])["kind"], "out-of-bounds")
                cases = list(xml.parse(self.folder / "out.xml").iter("testcase"))
                self.assertEqual(len(cases), 12)
                for case in cases:
                    name = case.get("name")
                    expected = {"passed": [], "failed": ["failure"], "error": ["error"]}[name.split("_")[1]]
                    self.assertEqual([verdict.tag for verdict in case], expected, name)
                    for verdict in case:
                        self.assertIn("out-of-bounds write of 4 bytes", verdict.text, name)

    def test_pytest_reports_a_fault_outside_the_tests(self):
        output = self.pytest("--runnel-check", "-k", "passed_first", status=1, OVERRUN_AT_IMPORT="1")
        self.assertRegex(output, "outside the tests =+\nrunnel: error: out-of-bounds")
        self.assertIn("1 passed", output)

    def test_pytest_takes_checks_and_suppressions(self):
        (self.folder / "rules").write_text("out-of-bounds:fill\n")
        chosen = ("-k", "failed_overrun")
        self.pytest(*chosen, "--runnel-checks=memory", status=1)
        self.pytest(*chosen, "--runnel-check", "--runnel-suppressions=rules")
        self.assertIn("nonsense", self.pytest("--runnel-checks=nonsense", status=4))
        self.assertNotIn("runnel: checks", self.pytest("-k", "passed_first"))

    def test_pip_names_the_build_packages_that_are_missing(self):
        if "bookworm" not in Path("/etc/os-release").read_text():
            self.skipTest("the names are Debian 12's")
        query = self.folder / "fake/dpkg-query"
        query.parent.mkdir()
        query.write_text('#!/bin/sh\ncase "$*" in *polly*|*libfmt*) exit 1;; esac\nprintf installed\n')
        query.chmod(0o755)
        # A copy has no build to use, and this PATH has no conda.
        copy = shutil.copytree(SOURCE, self.folder / "copy", ignore=shutil.ignore_patterns("build*", "dist", ".*"))
        path = f"{query.parent}:{self.commands}:/usr/bin"
        output = self.output_of("pip", "install", copy, status=1, PATH=path, MAMBA_EXE="", CONDA_EXE="")
        self.assertIn("sudo apt-get install libpolly-22-dev libfmt-dev\n", output)

    def test_zz_uninstalling_leaves_nothing(self):
        """Its name makes it the last."""
        self.output_of("pip", "uninstall", "--yes", "runnel-opencl")
        self.assertEqual(self.files(), self.files_before)
        self.assertEqual(list(self.venv.rglob("*runnel*")), [])


if __name__ == "__main__":
    if subprocess.run(
        [sys.executable, "-m", "pip", "index", "--retries=1", "versions", "pyopencl"], capture_output=True
    ).returncode:
        print("pip cannot reach a package index")
        sys.exit(installation.SKIPPED)
    unittest.main()
