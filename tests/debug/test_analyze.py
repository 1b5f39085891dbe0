"""`runnel analyze`."""

import itertools
import json
import os
import re
import shutil
import unittest
from pathlib import Path

from tools import KERNELS, LAUNCHER, RUNNEL, Page, ToolTest, line_of

PATTERNS = KERNELS / "patterns.cl"
BENCHMARKS = sorted((Path(__file__).parents[2] / "bench/kernels").glob("*.cl"))
HAS_PTXAS = shutil.which("ptxas") is not None


class Analysis(ToolTest):
    def analyze(self, *words, **settings):
        return self.output_of(RUNNEL, "analyze", *words, **settings)

    def kernels(self, *words, **settings):
        return {kernel["name"]: kernel for kernel in json.loads(self.analyze("--json", *words, **settings))["kernels"]}

    def test_each_line_has_its_pattern(self):
        cases = [
            ("patterns", "contiguous", "load", "contiguous", 4),
            ("patterns", "strided", "load", "strided", 256),
            ("patterns", "run-time stride", "load", "strided", None),
            ("patterns", "gathered", "load", "gathered", None),
            ("patterns", "uniform", "load", "uniform", None),
            ("patterns", "uniform loop", "loop", "uniform", None),
            ("patterns", "divergent loop", "loop", "divergent", None),
            ("patterns", "divergent", "branch", "divergent", None),
            ("patterns", "store", "store", "contiguous", 4),
            ("tiled", "backwards", "load", "contiguous", -4),
            ("looks_up", "table", "load", "table", None),
        ]
        kernels = self.kernels(PATTERNS, "--target", "x86-64-v4")
        for kernel, mark, kind, pattern, stride in cases:
            with self.subTest(mark):
                notes = [note for note in kernels[kernel]["lines"] if note["line"] == line_of(PATTERNS, mark)]
                self.assertIn(
                    (kind, pattern, stride), [(n["kind"], n["pattern"], n.get("stride_bytes")) for n in notes]
                )
                self.assertLessEqual(
                    {note["pattern"] for note in notes}, {pattern, "contiguous" if mark == "gathered" else pattern}
                )

    def test_helpers_have_their_notes_memory_and_code(self):
        file = KERNELS / "calls.cl"
        notes = self.kernels(file, "--target", "x86-64-v4")["calls"]["lines"]
        found = {(note["line"], note["kind"], note["pattern"]) for note in notes}
        cases = [
            ("fetch", "load", "contiguous"),
            ("uniform loop", "loop", "uniform"),
            ("uniform", "load", "uniform"),
            ("divergent loop", "loop", "divergent"),
            ("gathered", "load", "gathered"),
        ]
        self.assertLessEqual({(line_of(file, mark), kind, pattern) for mark, kind, pattern in cases}, found)
        for target in ("host", "sm_90", "gfx1100"):
            with self.subTest(target):
                self.assertEqual(self.kernels(file, "--target", target)["calls"]["private_bytes"], 256)
                self.assertRegex(self.analyze(file, "--target", target, "--html"), r"fetch[._$]+user")

    def test_arguments_memory_width_and_reason(self):
        kernels = self.kernels(PATTERNS, "--target=x86-64-v3")
        described = [(a["name"], a["kind"], a["address_space"]) for a in kernels["tiled"]["arguments"]]
        self.assertEqual(
            described, [("out", "buffer", "global"), ("spare", "local", "local"), ("picture", "image", "global")]
        )
        self.assertEqual(
            [(k["local_bytes"], k["constant_bytes"]) for k in kernels.values()], [(0, 24), (1024, 0), (0, 0), (0, 24)]
        )
        self.assertEqual((kernels["patterns"]["vector_width"], kernels["locks"]["vector_width"]), (8, 1))
        self.assertIn("atomic", kernels["locks"]["reason"])
        text = self.analyze(PATTERNS, "--target", "x86-64-v4", "--kernel", "patterns")
        gather = f"patterns.cl:{line_of(PATTERNS, 'gathered')}: "
        self.assert_in_order(
            text, "global const float* in", "vector width     16", "why", gather, "gathered global load"
        )

    def test_the_layout_is_that_of_a_real_launch(self):
        file = KERNELS / "scene.cl"
        # Named, as under scripts/test-arm the compiler's own processor is not the launch's.
        cpu = os.environ["RUNNEL_OLDEST_CPU"]
        settings = {"RUNNEL_LOG": "1", "RUNNEL_SPECIALISE": "always", "RUNNEL_CPU": cpu}
        log = self.execute(LAUNCHER, file, "reverse", "64", "4", **settings).stderr
        regions = self.kernels(file, "--local-size", "4", "--target", cpu)["reverse"]["regions"]
        self.assertEqual(
            [region["layout"] for region in regions], re.findall(r"hot, attempt 0\), region \d+: (.*)", log)
        )

    def test_the_benchmarks_kernels_become_neon_code_unless_it_costs_more(self):
        for file in BENCHMARKS:
            with self.subTest(file.name):
                words = (file, "--target", "neoverse-v2")
                (kernel,) = self.kernels(*words, RUNNEL_VERIFY_IR="1").values()
                code = self.analyze(*words, "--emit", "asm")
                if file.stem in ("histogram", "sparse_matvec") and kernel["vector_width"] == 1:
                    self.assertRegex(kernel["reason"], "cost model .* in vector code and .* in scalar code")
                else:
                    self.assertGreater(kernel["vector_width"], 1)
                    self.assertRegex(code, r"\bv\d+\.(4s|2d|16b)|\bq\d+")
                self.assertNotRegex(code, r"\bz\d+\.", "SVE may be turned off")
                machine = ("-triple=aarch64", "-mcpu=neoverse-v2", "-filetype=obj")
                self.output_of("llvm-mc-22", *machine, self.write("code.s", code), "-o", "code.o")

    def test_arm_code_uses_only_the_extensions_of_its_cpu(self):
        source = "kernel void k(global half *h, global int *n) { h[get_global_id(0)] *= h[0]; atomic_xchg(n, 0); }"
        file = self.write("k.cl", "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + source)
        recent, oldest = (self.analyze(file, "--target", cpu, "--emit", "asm") for cpu in ("neoverse-n1", "aarch64"))
        halves = r"fmul\s+(h\d+|v\d+\.[48]h)"
        self.assertRegex(recent, halves)
        self.assertNotRegex(oldest, halves)
        self.assertRegex(recent, r"\bswpal\b")
        self.assertRegex(oldest, r"(?s)\bldaxr\b.*\bstlxr\b")

    def test_emitted_code_is_one_module_for_the_target(self):
        marks = {
            "x86-64-v4": "%zmm",
            "haswell": "%ymm",
            "sm_90": ".target sm_90",
            "gfx1100": "s_endpgm",
            "gfx90a": "s_endpgm",
        }
        for target, mark in marks.items():
            with self.subTest(target):
                words = (KERNELS / "features.cl", "-cl-std=CL2.0", "--target", target, "--emit")
                code = self.analyze(*words, "asm", "-o", "code.s") + (self.folder / "code.s").read_text()
                self.assert_in_order(code, mark)
                self.assert_in_order(code, "hash", "mixture")
                if target != "sm_90":
                    machine = ("-triple=amdgcn-amd-amdhsa", f"-mcpu={target}") if "gfx" in target else ()
                    self.output_of("llvm-mc-22", *machine, "-filetype=obj", "code.s", "-o", "code.o")
                elif HAS_PTXAS:
                    self.output_of("ptxas", "-arch=sm_90", "code.s")
                if target in ("haswell", "sm_90", "gfx90a"):
                    self.output_of("llvm-as-22", self.write("code.ll", self.analyze(*words, "ir")))

    def test_the_benchmarks_analyse_for_each_family_in_turn(self):
        self.assertGreater(len(BENCHMARKS), 20)
        for file, target in zip(BENCHMARKS, itertools.cycle(("host", "gfx1100", "sm_90"))):
            with self.subTest(file.name, target=target):
                self.assertTrue(self.kernels(file, "--target", target)["run"]["arguments"])

    def test_registers_spills_and_occupancy_follow_the_kernel(self):
        source = """CALL void work(global float *p, int n) {
            float a[N];
            #pragma unroll
            for (int i = 0; i < N; i++) a[i] = p[i * 64 + get_global_id(0)];
            for (int r = 0; r < n; r++)
                #pragma unroll
                for (int i = 0; i < N; i++) a[i] *= a[(i + 1) % N];
            #pragma unroll
            for (int i = 0; i < N; i++) p[i * 64 + get_global_id(0)] = a[i];
        }
        kernel void k(global float *p, int n) { work(p, n); }"""
        file = self.write("k.cl", source)
        for target, call in itertools.product(["gfx1100"] + ["sm_90"] * HAS_PTXAS, ("", "__attribute__((noinline))")):
            with self.subTest(target=target, call=call):
                words = (f"-DCALL={call}", file, "--target", target)
                light, heavy = (self.kernels("-D", f"N={n}", *words)["k"] for n in (4, 280))
                self.assertLessEqual(light["registers"]["vector"], 32)
                self.assertGreater(heavy["registers"]["vector"], 128)
                self.assertEqual(light["occupancy"]["waves"], light["occupancy"]["max_waves"])
                self.assertLessEqual(heavy["occupancy"]["waves"], light["occupancy"]["waves"] / 2)
                self.assertFalse(any(light["spills"].values()))
                self.assertGreater(heavy["spills"]["stack_bytes"], 0)
                self.assertGreater(heavy["spills"]["store_bytes" if target == "sm_90" else "vector"], 20)

    def test_memory_is_what_optimisation_leaves(self):
        source = """kernel void k(global int *p) {
            local int shared[LOCAL];
            int own[64], unused[9] = {0};
            for (int i = 0; i < p[0]; i++) own[p[i]] = shared[p[i]]++;
            p[get_global_id(0)] = own[p[1]] + unused[3];
        }"""
        file = self.write("k.cl", source)
        for target in ("host", "sm_90", "gfx700"):
            self.assertEqual(self.kernels(file, "-DLOCAL=4", "--target", target)["k"]["private_bytes"], 256)
        self.assertEqual(self.kernels(file, "-DLOCAL=40000", "--target", "gfx1100")["k"]["occupancy"]["waves"], 0)

    def test_the_page_links_lines_and_keeps_markup_as_text(self):
        markup = '</pre></script><script>alert("x")</script><img src=x onerror=alert(1)> &amp;'
        self.write("in <b>/twice.h", "float twice(global float *p) { return 2 * p[get_global_id(0)]; }\n")
        source = f'#include "twice.h"\r\n// {markup}\r\nkernel void k(global float *p) {{\r\n'.encode()
        file = self.write('in <b>/"k" & <i>.cl', source + b"p[get_global_id(0)] = twice(p); // caf\xe9\r\n}")
        for target in ("host", "sm_90", "gfx90a"):
            with self.subTest(target):
                self.analyze(file, "--target", target, "--html", "page.html")
                page = Page((self.folder / "page.html").read_text())
                self.assert_in_order(page.text, '"k" & <i>.cl', markup, "twice(p);", "return 2 *")
                names = [tag for tag, _ in page.tags]
                self.assertEqual((names.count("script"), names.count("img"), names.count("i")), (1, 0, 0))
                ids = {"#" + attributes["id"] for _, attributes in page.tags if "id" in attributes}
                links = {attributes["href"] for _, attributes in page.tags if "href" in attributes}
                self.assertLessEqual(links, ids)
                self.assertLessEqual({"#source-0-4", "#code-0-4", "#source-1-1", "#code-1-1"}, links)
        self.assertEqual(self.kernels(file)["k"]["file"], 'in <b>/"k" & <i>.cl')

    def test_an_output_replaces_only_an_earlier_one_of_its_format(self):
        file = self.write("k.cl", "struct s { int a; }; kernel void k() {}")
        forms = {
            "text": ("analyze", "-o"),
            "json": ("analyze", "--json", "-o"),
            "html": ("analyze", "--html"),
            "asm": ("analyze", "--emit", "asm", "-o"),
            "ir": ("analyze", "--emit", "ir", "-o"),
            "layout": ("layout", "-o"),
            "layout.json": ("layout", "--json", "-o"),
        }
        for name, words in [*forms.items()] * 2:
            self.output_of(RUNNEL, *words, name, file)
        for target in ("sm_90", "gfx1100", "host"):
            self.analyze(file, "--target", target, "--emit", "asm", "-o", "asm")
        self.write("mine.s", '\t.text\n\t.file\t"mine.c"\n')
        self.write("mine.ll", "; ModuleID = 'mine.c'\n")
        self.write("mine.json", '{\n  "structs": ["mine"], "version": 2, "family": "mine"\n}\n')
        before = {name: (self.folder / name).read_bytes() for name in (*forms, "mine.s", "mine.ll", "mine.json")}
        for (own, words), name in itertools.product(forms.items(), before):
            if name != own:
                self.assertIn("would overwrite", self.execute(RUNNEL, *words, name, file).stderr, (own, name))
                self.assertEqual((self.folder / name).read_bytes(), before[name])

    def test_mistakes_get_a_reason_and_no_output(self):
        good, bad = (
            self.write("good.cl", "kernel void k() {}"),
            self.write("bad.cl", "\nkernel void k() { long double x; }"),
        )
        cases = [
            ((bad, "--emit", "asm"), 1, "bad.cl:2:"),
            (("absent.cl",), 1, "cannot read absent.cl"),
            ((good, "--target", "gfx1"), 1, "unknown target 'gfx1'"),
            ((good, "--target", "gfx600"), 1, "too old"),
            ((good, "--target", "sm_1"), 1, "sm_1"),
            ((good, "--kernel", "other"), 1, "no kernel 'other'"),
            ((good, "-cl-dance"), 1, "unknown option '-cl-dance'"),
            ((good, "-o", good), 1, "would overwrite"),
            ((good, "--emit", "asm", "--json"), 2, "--json"),
            ((good, "--local-size", "0"), 2, "--local-size"),
            ((), 2, "FILE.cl"),
        ]
        for words, status, reason in cases:
            with self.subTest(reason):
                ended = self.execute(RUNNEL, "analyze", *words)
                self.assertEqual((ended.returncode, ended.stdout), (status, ""))
                self.assertIn(reason, ended.stderr)
        self.assert_in_order(self.analyze("--list-targets"), "x86-64-v4", "neoverse-v2", "sm_90", "gfx90a", "gfx1100")


if __name__ == "__main__":
    unittest.main()
