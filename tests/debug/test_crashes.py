"""Crash reports, perf's map and -save-temps."""

import re
import signal
import unittest
from pathlib import Path

from tools import KERNELS, LAUNCHER, RUNNEL, ToolTest, huge_kernel, line_of

FILE = KERNELS / "crashes.cl"


class Crashes(ToolTest):
    def crash(self, *words, **settings):
        ended = self.execute(RUNNEL, "run", "--", LAUNCHER, *words, **settings)
        self.assertEqual(ended.returncode, -signal.SIGSEGV, ended.stderr)
        return ended

    def test_the_report_names_kernel_line_and_work_item(self):
        cases = [
            ("null_store", "4096", "-", "(1237, 0, 0)\n"),
            ("one_lane", "256", "-", "(37, 0, 0)\n"),
            ("gather", "64,64", "8,8", "(13, 21, 0)\n"),
            ("far_index", "256", "-", "(37, 0, 0)\n"),
            ("in_place", "1024", "-", "(99, 0, 0)\n"),
            ("after_barrier", "256", "64", "(189, 0, 0), which is (61, 0, 0) of group (2, 0, 0)\n"),
            ("off_the_end", "100000000", "-", "("),
            ("never_advances", "1", "-", "(0, 0, 0)"),
        ]
        for kernel, size, local, item in cases:
            for options in ("", "-g -cl-opt-disable"):
                with self.subTest(kernel=kernel, options=options):
                    report = self.crash(FILE, kernel, size, local, options).stderr
                    self.assert_in_order(report, f"kernel '{kernel}' crashed", f"in work-item {item}")
                    # Unoptimised, this one overwrites its own variables first.
                    if kernel != "never_advances" or not options:
                        self.assert_in_order(report, f"at program.cl:{line_of(FILE, kernel)}:", f"// {kernel}\n")

    def test_source_cannot_command_the_terminal(self):
        source = '#line 1 "\\033[2J"\nkernel void k(global int *out, int n) { *(global int *)(long)n = 1; } // \x1b[2J'
        report = self.crash(self.write("k.cl", source), "k", "1").stderr
        self.assertIn("at \\x1b[2J:1:", report)
        self.assertNotIn("\x1b", report)

    def test_calls_are_listed_also_from_the_cache_and_without_it(self):
        for settings in ({}, {}, {"RUNNEL_CACHE_SIZE": "0"}):
            report = self.crash(FILE, "gather", "64,64", **settings).stderr
            caller = f"called from program.cl:{line_of(FILE, 'caller')}:"
            self.assert_in_order(
                report, "invalid read of address 0x40", " in fetch\n", caller, " in gather\n", "// caller"
            )

    def test_calls_that_stay_calls_are_listed(self):
        file = KERNELS / "calls.cl"
        places = [f"program.cl:{line_of(file, name)}:\\d+ in {name}\n" for name in ("fetch", "pick", "calls")]
        for width in ("1", "4"):
            report = self.crash(file, "calls", "64", RUNNEL_VECTOR_WIDTH=width).stderr
            self.assertRegex(report, "(?s)" + ".*called from ".join(places) + r".*in work-item \(37, 0, 0\)\n")

    def test_a_kernel_in_pieces_is_one_function(self):
        report = self.crash(self.write("k.cl", huge_kernel()), "huge", "64").stderr
        self.assert_in_order(report, "at program.cl:452:", " in huge\n", "in work-item (37, 0, 0)\n")
        self.assertNotIn("called from", report)

    def test_pending_output_comes_once(self):
        self.assertEqual(self.crash(FILE, "prints", "1").stdout, "before 7")

    def test_line_directives_are_honoured(self):
        self.write("sum.br", "\n" * 41 + "b = a[far];\n")
        source = 'kernel void k(global int *out, int n) {\n#line 42 "sum.br"\n*(global int *)(long)n = 1;\n}'
        self.assert_in_order(self.crash(self.write("k.cl", source), "k", "1").stderr, "at sum.br:42:", "b = a[far];")

    def test_there_is_no_handler_unless_asked(self):
        self.assertIn("no signal handler", self.output_of(LAUNCHER, FILE, "sound", "64"))
        self.assertIn("a signal handler", self.output_of(RUNNEL, "run", "--", LAUNCHER, FILE, "sound", "64"))
        self.assertNotIn("runnel", self.crash(FILE, "one_lane", "64", RUNNEL_CRASH_REPORTS="0").stderr)

    def test_watching_leaves_the_code_as_it_is_but_for_a_store_for_each_group(self):
        def vector_instructions(*words):
            self.output_of(*words, LAUNCHER, KERNELS / "scene.cl", "shade", "4096", RUNNEL_DUMP_DIR=".")
            assembly = (self.folder / "shade.s").read_text()
            # A conversion is spelt with a size when the register allocator has left its operand in memory.
            assembly = re.sub(r"(si2s[sd])[lq]\b", r"\1", assembly)
            return sorted(re.findall(r"(?m)^\t(\w+)\t[^#/\n]*\b(?:[xyz]mm|[vq])\d", assembly))

        plain = vector_instructions()
        self.assertGreater(len(plain), 5)
        self.assertEqual(vector_instructions(RUNNEL, "run", "--"), plain)

    def test_each_compile_gives_the_same_code_as_reports_rely_on(self):
        steps = "".join(f"x += out[{index}] & 15; sum = sum * 3 + out[x];" for index in range(60))
        start = "kernel void k(global int *out, int n) { int i = get_global_id(0), sum = 0, x = (i >> 2) * 9 + (i & 3);"
        file = self.write("k.cl", start + steps + "if (n < 0 || sum) out[i] = sum; }")
        versions = set()
        for _ in range(4):
            self.output_of(LAUNCHER, file, "k", "4096", RUNNEL_DUMP_DIR=".", RUNNEL_SPECIALISE="always")
            versions.add((self.folder / "k.s").read_text())
        self.assertEqual(len(versions), 1)


class Profiling(ToolTest):
    def perf_map(self, words=(FILE, "sound", "64"), **settings):
        shell = self.output_of("sh", "-c", 'echo $$; exec "$@"', "sh", LAUNCHER, *words, **settings)
        path = Path(f"/tmp/perf-{shell.split()[0]}.map")
        self.addCleanup(path.unlink, missing_ok=True)
        return path.read_text() if path.exists() else ""

    def test_kernels_are_named_when_asked_or_under_perf(self):
        for settings in ({"RUNNEL_PERF": "1"}, {"PERF_BUILDID_DIR": "."}):
            self.assertRegex(self.perf_map(**settings), r"(?m)^[0-9a-f]+ [0-9a-f]+ sound$")
        self.assertNotIn("sound", self.perf_map(RUNNEL_PERF="0", PERF_BUILDID_DIR="."))

    def test_a_kernels_name_covers_its_helpers(self):
        def size(steps):
            helper = "__attribute__((noinline)) int f(int x) {" + "x = x * x + 7;" * steps + "return x; }"
            file = self.write("k.cl", helper + "kernel void k(global int *p, int n) { *p = f(*p) + f(n); }")
            return int(self.perf_map((file, "k", "1"), RUNNEL_PERF="1").split()[1], 16)

        self.assertGreater(size(200), size(1) + 200 * 3)

    def test_save_temps_leaves_source_ir_and_assembly(self):
        for number, options in enumerate(("", "-g", "-g -cl-opt-disable")):
            self.output_of(LAUNCHER, KERNELS / "scene.cl", "shade", "8", "-", f"{options} -save-temps=temps{number}")
            saved = {path.name.partition(".")[2]: path for path in (self.folder / f"temps{number}").iterdir()}
            self.assertEqual(saved["cl"].read_text(), (KERNELS / "scene.cl").read_text())
            self.assertIn("shade", saved["ll"].read_text())
            self.assertEqual(".loc" in saved["shade.s"].read_text(), bool(options))


if __name__ == "__main__":
    unittest.main()
