"""gdb, driven by script."""

import re
import unittest

from tools import KERNELS, LAUNCHER, RUNNEL, ToolTest, huge_kernel, line_of

SCENE = KERNELS / "scene.cl"


def at(mark):
    return f"program.cl:{line_of(SCENE, mark)}"


class Debugging(ToolTest):
    def debug(self, commands, *words, options=(), **settings):
        script = self.write("commands.gdb", commands.replace("; ", "\n"))
        words = (RUNNEL, "debug", *options, "-nx", "-batch", "-x", script, "--", LAUNCHER, *words)
        return self.output_of(*words, merged=True, **settings)

    def test_a_backtrace_ends_cleanly(self):
        output = self.debug("break shade; run; backtrace", SCENE, "shade", "8", "4", options=("--checks", "none"))
        frames = re.findall(r"(?m)^#\d+ .*", output)
        self.assertIn("shade (out=", frames[0])
        self.assertIn("start_on_new_stack", frames[-1])

    def test_source_shows_when_the_temporary_folder_is_the_working_one(self):
        piped = ("sh", "-c", 'printf "kernel void k(global int *out, int n) {\\n*out = 1; // shown\\n}" | "$0" "$@"')
        words = (RUNNEL, "debug", "--break", "2", "-batch", "-ex", "run", "--", LAUNCHER, "/dev/stdin", "k", "1")
        output = self.output_of(*piped, *words, merged=True, TMPDIR=self.folder)
        self.assertIn("// shown", output)

    def test_stepping_and_printing(self):
        commands = (
            "break shade; run; next; next; next; next; info locals; print scene; print *b->surface; print gain; "
            "print light.zy; step; print light; backtrace 2; finish; next; next; print out[0]; delete; continue"
        )
        self.assert_in_order(
            self.debug(commands, SCENE, "shade", "8", "4", options=("--checks", "none"), RUNNEL_CACHE_SIZE="0"),
            f"n=7) at {at('first')}",
            "int i = get_global_id(0);",
            "[work-item (0, 0, 0), which is (0, 0, 0) of group (0, 0, 0)]",
            "// call",
            "light = {4, 5, 6, 0}\nbytes = {200, 0}",
            "{name = 119 'w', balls = {{centre = {10, 20, 30}, radius = 1.5, surface = 0x",
            "{centre = {0, 0, 0}, radius = 4, surface = 0x",
            "spare = 0}",
            "= {kind = 2, colour = {4, 5, 6}, glow = {0, 0, 0}}",
            "= 2.5\n",
            "= {6, 5}\n",
            f"times=7) at {at('helper')}",
            "= {4, 5, 6, 0}\n",
            f"n=7) at {at('call')}",
            "= 28\n",
            "// store",
            "= 270\n",
            "exited normally",
        )

    def test_a_chosen_work_item(self):
        commands = (
            f"work-item 13 2; run; print get_local_id(1); next; print i; tbreak {at('store')}; continue; work-item"
        )
        self.assert_in_order(
            self.debug(commands, SCENE, "shade", "64,4", "8,2"),
            at("first"),
            "[work-item (13, 2, 0), which is (5, 0, 0) of group (1, 1, 0)]",
            "= 0\n",
            "= 13\n",
            at("store"),
            "\nwork-item (13, 2, 0)",
        )

    def test_a_step_over_a_barrier_keeps_to_its_work_item(self):
        options = ("--break", line_of(SCENE, "barrier"), "--work-item", "4005")
        commands = "run; next; print shared; print mine; print get_global_id(0); continue"
        output = self.debug(commands, SCENE, "reverse", "4096", "4", options=options)
        self.assert_in_order(
            output, "// barrier", "// after", "= {100, 101, 102, 103}", "= {1, 7}", "= 4005\n", "exited normally"
        )

    def test_a_place_keeps_to_its_work_item_in_three_dimensions(self):
        commands = f"tbreak reverse; run; work-item 1 0 1 at {at('after')}; continue; continue"
        output = self.debug(commands, SCENE, "reverse", "4,1,2", "4,1,2", options=("--checks", "none"))
        self.assert_in_order(output, "[work-item (1, 0, 1)", "exited normally")

    def test_a_pending_breakpoint_brings_no_complaint(self):
        output = self.debug("run", SCENE, "shade", "8", options=("--break", line_of(SCENE, "store")))
        self.assert_in_order(output, "pending.", "// store")
        self.assertNotRegex(output, "No symbol table|No source file")

    def test_a_stop_at_the_checkers_report(self):
        source = (
            "kernel void k(global int *out, int n) {\n  int step = 600;\n"
            "  int i = get_global_id(0) * step;\n  out[i] = n;\n}"
        )
        # A breakpoint may also name the file that the string came from.
        commands = "tbreak k; run; tbreak far.cl:3; continue; continue; print i; print step; continue"
        self.assert_in_order(
            self.debug(commands, self.write("far.cl", source), "k", "8"),
            "n=7) at program.cl:2",
            "n=7) at program.cl:3",
            "out-of-bounds write",
            "Stopped at the checker's report",
            "n=7) at program.cl:4",
            "[work-item (7, 0, 0)",
            "= 4200\n",
            "= 600\n",
        )

    def test_checks_do_not_change_what_variables_show(self):
        steps = {
            "int i = get_global_id(0);": "i",
            "int loaded = out[i + 100];": "loaded",
            "int copied = loaded;": "copied",
            "int sum = loaded + n * i;": "sum",
            "int old = atomic_inc(out + 200 + i);": "old",
            "int4 whole = vload4(i, out + 300);": "whole",
            "int part = ((global int4 *)out)[i + 100].y;": "part",
            "whole.z = out[i + 500];": "whole",
            "S s = {{out[i + 600], i}, out + i + 700};": "s.pair",
            "int *member = s.pair;": "*member",
            "int through = *s.p;": "through",
            "int chosen = s.pair[i & 1];": "chosen",
            "int returned = fetch(out + i + 800);": "returned",
            "int passed; put(&passed, out[i + 900]);": "passed",
            "float real = as_float(out[i + 1000]);": "real",
            "int neighbour = sub_group_shuffle_xor(loaded, 1);": "neighbour",
            "barrier(CLK_GLOBAL_MEM_FENCE);": "loaded",
            "loaded = i ? out[i + 1100] : 5;": "loaded",
        }
        source = (
            "typedef struct { int pair[2]; global int *p; } S;\n"
            "int fetch(global int *p) { return *p; } void put(int *p, int x) { *p = x; }\n"
            "kernel void k(global int *out, int n) {\n" + "\n".join(steps) + "\nout[i] = 0;\n}"
        )
        commands = "".join(
            f"break program.cl:{line}\ncommands\nsilent\n"
            f"echo shown {line} \\040\noutput {shown}\necho \\n\ncontinue\nend\n"
            for line, shown in enumerate(steps.values(), 5)
        )
        words = (commands + "run", self.write("k.cl", source), "k", "4", "4", "-cl-std=CL3.0")
        checked, plain = (
            sorted(set(re.findall("shown.*", self.debug(*words, options=options))))
            for options in ((), ("--checks", "none"))
        )
        self.assertEqual("\n".join(checked), "\n".join(plain))
        self.assertEqual(len(plain), 4 * len(steps))

    def test_checked_calls_that_stay_calls(self):
        file = KERNELS / "calls.cl"
        commands = "tbreak pick; run; print n; next; next; next; print k; continue; print index; backtrace"
        frames = (f"{name} (" for name in ("fetch", "pick", "calls"))
        output = self.debug(commands, file, "calls", "64", options=("--checks", "memory"), RUNNEL_LAYOUT_SEED="1")
        self.assert_in_order(output, "= 7\n", "= 1\n", "out-of-bounds read", f"= {7 << 40}\n", *frames)

    def test_optimised_code_shows_its_functions_and_lines(self):
        def frames(*words, **settings):
            gdb = ("gdb", "-nx", "-batch", "-ex", "run", "-ex", "backtrace", "--args", LAUNCHER)
            output = self.output_of(*gdb, *words, "64", merged=True, RUNNEL_CRASH_REPORTS="1", **settings)
            self.assertIn("run_body", output)
            return re.findall(r"(?m)^#\d+ +(?:\w+ in )?(\S+) \(\) at program.cl:(\d+)", output)

        file = KERNELS / "calls.cl"
        for width in ("1", "4"):
            wanted = [(name, str(line_of(file, name))) for name in ("fetch", "pick", "calls")]
            self.assertEqual(frames(file, "calls", RUNNEL_VECTOR_WIDTH=width), wanted)
        pieces = frames(self.write("k.cl", huge_kernel()), "huge")
        self.assertEqual(pieces[0], ("huge", "452"))
        self.assertGreater(len(pieces), 1)
        self.assertEqual({name for name, _ in pieces}, {"huge"})

    def test_line_directives_embedded_headers_and_global_variables(self):
        self.write("sum.br", "\n" * 41 + "b += a;\n")
        header = self.write("kept apart", "int twice(int x) {\n  return 2 * x; // in the header\n}\n")
        source = (
            '#include "header.h"\nglobal int2 counts = (int2)(3, 4);\nkernel void k(global int *out, int n) {\n'
            'counts.x += n;\n#line 42 "sum.br"\n*out = twice(counts.x);\n}'
        )
        commands = "break sum.br:42; run; print counts; step; print x"
        output = self.debug(commands, self.write("k.cl", source), "k", "1", "-", "-cl-std=CL2.0", header)
        self.assert_in_order(output, "at sum.br:42", "b += a;", "= {10, 4}", "// in the header", "= 10\n")

    def test_plain_gdb_needs_only_the_g_option(self):
        commands = [
            "set breakpoint pending on",
            f"break {at('store')} if __work_item.global_id[0] == 3",
            "run",
            "print light",
        ]
        words = [word for command in commands for word in ("-ex", command)]
        output = self.output_of("gdb", "-nx", "-batch", *words, "--args", LAUNCHER, SCENE, "shade", "8", "-", "-g")
        self.assert_in_order(output, "// store", "= {4, 5, 6, 3}")

    def test_mistakes(self):
        self.assertEqual(self.execute(RUNNEL, "debug").returncode, 2)
        self.assertEqual(self.execute(RUNNEL, "debug", "--work-item", "x", "--", "true").returncode, 2)
        self.assertIn("not a check", self.execute(RUNNEL, "debug", "--checks", "dance", "--", "true").stderr)
        without_gdb = self.execute(RUNNEL, "debug", "--", "true", PATH=str(self.folder))
        self.assertEqual(without_gdb.returncode, 127)
        self.assertIn("cannot run gdb", without_gdb.stderr)


if __name__ == "__main__":
    unittest.main()
