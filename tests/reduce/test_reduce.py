"""`runnel reduce`, with faults planted in a driver by tests/capture/faulty_layer.cpp."""

import os
import re
import signal
import subprocess
import unittest
from pathlib import Path
from typing import Any

from tools import BUILD, RUNNEL, ToolTest

COLONY = (Path(__file__).parent / "colony.cl").read_text()
RARE_ROTATION = "-Drotate(x,n)=(rotate(x,n)^(((x)&1023)==77))"


def kernel(body: str, before: str = "", element: str = "int") -> str:
    head = f"kernel void run(global {element} *out, global const float *in, int launch)"
    return f"{before}\n{head} {{\n  size_t i = get_global_id(0);\n  {body}\n}}\n"


class Reductions(ToolTest):
    def plant(self, source: str, fault: str = "", driver: str = "faulty.so") -> None:
        """Records two launches of the source on Runnel."""
        self.driver = self.folder / driver
        if not self.driver.exists():
            self.driver.symlink_to(BUILD / "lib/librunnel.so")
        self.settings = {"OPENCL_LAYERS": BUILD / "tests/bin/libfaulty-layer.so", "FAULTY_OPTIONS": fault}
        self.output_of(RUNNEL, "record", "-o", "run.rec", "--", BUILD / "tests/bin/capture-host", "kernel", source, 2)

    def command(self, *options: Any) -> list[Any]:
        return [RUNNEL, "reduce", "run.rec", "--on", "runnel", "--on", self.driver, *options]

    def reduce(self, *options: Any, status: int = 0) -> str:
        return self.output_of(*self.command(*options), status=status, merged=True, **self.settings)

    def result(self, name: str) -> str:
        return (self.folder / "reduced" / name).read_text()

    def build_reproducer(self) -> None:
        """It must be sound, and right on Runnel."""
        flags = ("-std=c99", "-Wall", "-Wextra", "-Werror")
        self.output_of(os.environ.get("CC", "cc"), *flags, "reduced/reproducer.c", "-o", "reproducer", "-lOpenCL")
        checks = "all,same-value,-leaks"
        self.assertIn("PASS", self.output_of(RUNNEL, "check", "--checks", checks, "--", "./reproducer"))

    def assert_reproduces(self, status: int, most_lines: int) -> str:
        self.assertLessEqual(len(self.result("kernel.cl").splitlines()), most_lines, self.result("kernel.cl"))
        self.build_reproducer()
        return self.output_of("./reproducer", status=status, OCL_ICD_VENDORS=self.driver, **self.settings)


class Miscompiles(Reductions):
    def shrink_colony(self, fault: str, culprit: str) -> None:
        self.assertGreaterEqual(len(COLONY.splitlines()), 300)
        self.plant(COLONY, fault)
        self.reduce()
        printed = self.assert_reproduces(1, 20)
        self.assertIn(culprit, self.result("kernel.cl"))
        report = self.result("report.txt")
        self.assert_in_order(
            report, "Faulty gives wrong", "Fails on  Faulty", "Right on  Runnel", self.result("kernel.cl")
        )
        expected, actual = re.search(r"Expected .* = (\d+)\nActual .* = (\d+)", report).groups()
        self.assertIn(f"got {actual}, expected {expected}", printed)

    def test_a_built_in_that_is_wrong_for_rare_values(self) -> None:
        self.shrink_colony(RARE_ROTATION, "rotate(")
        self.assertIn("global size 1,", self.result("report.txt"))
        self.assertRegex(self.result("reproducer.c"), r"clCreateBuffer\(context, 0, 4, ")

    def test_a_jump_to_the_wrong_place(self) -> None:
        self.shrink_colony("-Dcontinue=break", "continue;")

    def test_a_barrier_that_is_lost(self) -> None:
        self.shrink_colony("-Dbarrier(flags)=", "barrier(CLK_LOCAL_MEM_FENCE);")


class OtherFaults(Reductions):
    def test_a_build_that_crashes(self) -> None:
        self.plant(COLONY, driver="faulty brittle.so")
        self.assertIn("Faulty crashes while it builds the program (SIGABRT)", self.reduce())
        self.assert_reproduces(-signal.SIGABRT, 4)
        self.assertIn("popcount(", self.result("kernel.cl"))

    def test_a_launch_that_hangs(self) -> None:
        self.plant(kernel("out[i] = 1;\nwhile (1) { out[i] = 0; break; }"), "-Dbreak=continue")
        self.assertIn("Faulty hangs", self.reduce("--timeout", "3"))
        self.build_reproducer()
        self.assertRegex(self.result("kernel.cl"), r"^kernel void run\(void\) {\s+while \(1\)\s+break;\s+}\n$")

    def test_a_crash_in_one_group_of_a_later_launch_keeps_the_macro_that_it_needs(self) -> None:
        self.write("wild.h", "#pragma once\n#ifdef FAULTY\n#define WILD 40\n#else\n#define WILD 0\n#endif\n")
        body = "out[i] = in[i];\nif (get_group_id(0) == 11 && launch == 2) out[i + ((size_t)launch << WILD) * 512] = 1;"
        self.plant(kernel(body, '#include "wild.h"\n#include "wild.h"'))
        self.assertIn("Launch 2, kernel run: Faulty crashes (SIGSEGV", self.reduce())
        self.assert_reproduces(-signal.SIGSEGV, 9)
        self.assertIn("global size 1,", self.result("report.txt"))

    def test_a_wrong_real_does_not_turn_into_rounding(self) -> None:
        # This driver's sin is a few ulps off, as is allowed, and the kernel magnifies that.
        fault = "-Dsin(x)=as_float(as_int(sin(x))+2) -Dhypot(x,y)=(hypot(x,y)*1.5f)"
        body = "float x = sin(in[i]) * 43758.5f;\nout[i] = x - floor(x);\nout[i + 1024] = hypot(in[i], 2.0f);"
        self.plant(kernel(body, element="float"), fault)
        self.reduce()
        self.assert_reproduces(1, 3)
        self.assertIn("hypot(", self.result("kernel.cl"))


class Manners(Reductions):
    def test_an_interrupt_leaves_the_best_result(self) -> None:
        self.plant(COLONY, RARE_ROTATION)
        environment = self.environment_with(**self.settings)
        with subprocess.Popen(
            self.command(), cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as process:
            for line in process.stdout:
                if (progress := re.search(r"tests?: (\d+) lines", line)) and int(progress[1]) < 300:
                    break
            os.killpg(process.pid, signal.SIGINT)
            self.assertIn("stopped early", process.stdout.read())
        self.assertEqual(process.returncode, 0)
        self.assert_reproduces(1, int(progress[1]))

    def test_what_is_not_the_drivers_fault_is_refused(self) -> None:
        for body, fault, complaint in (
            ("out[i] = clz((int)i);", "", "nothing to reduce: no launch fails"),
            ("out[i] = sqrt(in[i]);", "-Dsqrt(x)=nextafter(sqrt(x),0.0f)", "differ only by rounding"),
            ("out[i / 2] = fabs(in[i]);", "-Dfabs(x)=-x", "data race"),
            ("out[i] = fabs(in[i]);", "-Dfabs(x)=)", "only wrong results, a crash or a hang"),
        ):
            self.plant(kernel(body, element="float"), fault)
            self.assertIn(complaint, self.reduce(status=1))
        self.assertIn("there is no launch 3", self.reduce("--launch", "3", status=1))
        self.assertFalse((self.folder / "reduced").exists())

    def test_it_replaces_only_its_own_results_as_they_were(self) -> None:
        self.plant(kernel("out[i] = clz(launch); // \x1b[2J"), "-Dclz(x)=0")
        self.assertNotIn("\x1b", self.reduce("--time-limit", "0.001"))
        self.assertIn("Launch 2", self.reduce("--time-limit", "0.001", "--launch", "2"))
        for name in ("kernel.cl", "report.txt", "reproducer.c"):
            path, before = self.folder / "reduced" / name, self.result(name)
            self.assertEqual(path.stat().st_mode & 0o077, 0)
            path.write_text("// Mine\n" + before)
            self.assertIn(name, self.reduce(status=1))
            self.assertTrue(self.result(name).startswith("// Mine"))
            path.write_text(before)
        self.assertIn("no folder", self.reduce("-o", "run.rec", status=1))


if __name__ == "__main__":
    unittest.main()
