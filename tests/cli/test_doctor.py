"""`runnel doctor` on set-ups that are broken on purpose."""

import re
import shutil
import subprocess
import unittest

from tools import BUILD, RUNNEL, ToolTest

DRIVER = (BUILD / "lib/librunnel.so").resolve()


class Doctor(ToolTest):
    def setUp(self):
        super().setUp()
        self.own_file = self.write("vendors/runnel.icd", f"{DRIVER}\n")

    def examine(self, status, *parts, command=(RUNNEL, "doctor", "--timeout", 200), **settings):
        ended = self.execute(
            *command, **{"OCL_ICD_VENDORS": self.folder / "vendors", "RUNNEL_DEVICES": "all"} | settings
        )
        self.assertEqual((ended.returncode, ended.stderr), (status, ""), ended.stdout)
        self.assert_in_order(ended.stdout, *parts)
        self.assertIsNone(re.search(r"^  (problem|warning) .*\n(?! +Remedy: \S)", ended.stdout, re.MULTILINE))
        return ended.stdout

    def library(self, name, source, *options):
        path = self.write(name, "")
        subprocess.run(
            ["g++", "-shared", "-fPIC", "-o", path, "-xc", "-", "-xnone", *options], input=source, text=True, check=True
        )
        return path

    def register(self, name, library):
        self.write(f"vendors/{name}.icd", f"{library}\n")

    def test_a_sound_set_up(self):
        self.examine(
            0, "libOpenCL.so", "runnel.icd: Runnel, with", "runs a test kernel", "platform 0: Runnel", "0 problems"
        )
        self.examine(0, "platform 0: Runnel", command=(RUNNEL, "run", "--", RUNNEL, "doctor", "--timeout", 200))

    def test_a_broken_loader_and_a_stub(self):
        loader = self.write("lib/libOpenCL.so.1", "")
        self.examine(
            1, f"is broken: {loader}", "ocl-icd-libopencl1", "runs a test kernel", LD_LIBRARY_PATH=loader.parent
        )
        self.library("lib/libOpenCL.so.1", "int clGetPlatformIDs() { return -1001; }")
        self.examine(1, f"{loader} reads no vendor files", LD_LIBRARY_PATH=loader.parent)

    def test_no_loader(self):
        """An audit library keeps the dynamic linker from finding one."""
        audit = self.library(
            "hide.so",
            """char *strstr(const char *, const char *);
               unsigned la_version(unsigned version) { return version; }
               const char *la_objsearch(const char *name, void *cookie, unsigned flag) {
                 return strstr(name, "/libOpenCL.so") ? 0 : name;
               }""",
        )
        can_lend = (BUILD / "lib/runnel/libOpenCL.so.1").exists()
        status = 0 if can_lend else 1
        self.examine(status, "there is no loader", "ocl-icd-libopencl1", "runs a test kernel", LD_AUDIT=audit)

    def test_variables_that_hide_the_driver(self):
        self.examine(
            1, "/absent, which does not exist", "see no platform", "unset OCL_ICD_VENDORS", OCL_ICD_VENDORS="/absent"
        )
        self.own_file.rename(self.own_file.with_suffix(".txt"))
        self.examine(1, "has no .icd files", "runnel.txt is ignored", "see no platform", f"echo {DRIVER} |")
        self.examine(1, "OPENCL_VENDOR_PATH=", "see no platform", OCL_ICD_VENDORS="", OPENCL_VENDOR_PATH=self.folder)

    def test_a_vendor_file_from_windows(self):
        self.own_file.write_bytes(f"\ufeff{DRIVER}\r\n".encode())
        self.examine(1, "runnel.icd has more than the library's name", f"Remedy: echo {DRIVER} |", "see no platform")

    def test_drivers_that_do_not_load(self):
        needed = self.library("gone/libgone.so", "")
        self.register("a", self.library("needy.so", "", f"-L{needed.parent}", "-Wl,--no-as-needed", "-lgone"))
        self.register("b it's", "/absent/\x1b[2Jlibb.so")
        self.register("c", "libc-absent.so")
        self.register("d", self.library("plain.so", ""))
        self.register("e", "")
        (self.folder / "vendors/f.icd").symlink_to("absent")
        printed = self.examine(
            0,
            *("e.icd names no library", "f.icd cannot be read", "needs libgone.so", "b it'\\''s.icd'"),
            *("libc-absent.so", "LD_LIBRARY_PATH", "it is not an OpenCL driver", "platform 0: Runnel"),
        )
        self.assertNotIn("\x1b", printed)

    def test_drivers_that_crash_exit_or_hang(self):
        start = "#include <stdio.h>\n#include <unistd.h>\n__attribute__((constructor)) void start() { %s }"
        self.register("a", self.library("a.so", start % 'fputs("oh no", stderr); *(volatile int *)0 = 0;'))
        self.register("b", self.library("b.so", start % "_exit(0);"))
        self.examine(
            1, "crashes (Segmentation fault); it said: oh no", "a.icd", "ends the process", "runs a test kernel"
        )
        self.register("a", self.library("a.so", start % "for (;;) pause();"))
        self.examine(1, "hangs: no answer within 3 s", "Found", command=(RUNNEL, "doctor", "--timeout", 3))

    def test_an_installation_without_its_driver(self):
        (self.folder / "bin").mkdir()
        copy = shutil.copy(RUNNEL, self.folder / "bin")
        self.examine(1, "the driver does not load", "lib/librunnel.so", command=(copy, "doctor", "--timeout", 200))

    def test_settings_and_the_cache(self):
        mistakes = {"RUNNEL_THREADS": "many", "RUNNEL_THREDS": "2", "XDG_CACHE_HOME": self.own_file}
        self.examine(0, "ignoring RUNNEL_THREADS=many", "RUNNEL_THREDS is not one", "cannot be written", **mistakes)

    def test_missing_gpus(self):
        mock = {"LD_LIBRARY_PATH": BUILD / "tests/cuda"}
        for status, settings, parts in [
            (0, {"MOCK_CUDA_VERSION": "11080"}, ["driver is too old", "update NVIDIA's driver"]),
            (0, {"MOCK_CUDA_CAPABILITY": "6"}, ["Mock GPU 0 is too old", "compute capability 7.0"]),
            (0, {"MOCK_CUDA_DEVICES": "0", "CUDA_VISIBLE_DEVICES": ""}, ["hides every card", "unset CUDA_VISIBLE"]),
            (1, {"MOCK_CUDA_DEVICES": "0", "RUNNEL_DEVICES": "gpu"}, ["there is no device", "shows none"]),
            (0, {"RUNNEL_DEVICES": "cpu"}, ["RUNNEL_DEVICES=cpu hides the GPUs"]),
            (0, {"RUNNEL_CHECK": "all"}, ["RUNNEL_CHECK hides the GPUs"]),
        ]:
            self.examine(status, *parts, **mock, **settings)


if __name__ == "__main__":
    unittest.main()
