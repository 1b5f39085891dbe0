"""The stencil example, and the tools, under Open MPI's mpirun."""

import array
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from tools import BUILD, LAUNCHER, RUNNEL, ToolTest

EXAMPLE = Path(__file__).parents[2] / "examples/mpi/stencil.cpp"
# Shared memory and the loopback interface only, and as root too.
os.environ |= {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_orte_abort_on_non_zero_status": "0",  # Else the first rank to report ends the others.
    "HWLOC_COMPONENTS": "-gl,-opencl",
}


def mpirun(ranks, binding="none"):
    return ["mpirun", "--oversubscribe", "--use-hwthread-cpus", "--bind-to", binding, "-n", ranks]


class Stencil(ToolTest):
    @classmethod
    def setUpClass(cls):
        cls.stencil = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / "stencil"
        subprocess.run(["mpicxx", "-Wall", "-Wextra", "-Werror", EXAMPLE, "-o", cls.stencil, "-lOpenCL"], check=True)

    def plate(self, ranks, *words):
        self.printed = self.output_of(RUNNEL, "run", "--", *mpirun(ranks), self.stencil, *words, "plate")
        return (self.folder / "plate").read_bytes()

    def test_ranks_give_the_result_of_one(self):
        # The ranks go first, so that they race to fill the empty cache.
        three, two, one = (self.plate(ranks, 101, 40) for ranks in (3, 2, 1))
        self.assertEqual(len(one), 4 * 101 * 101)
        self.assertTrue(one == two == three)
        self.assertEqual(list(self.folder.glob("cache/runnel/*.tmp")), [])

    def test_heat_spreads_as_in_python(self):
        size = 30
        heat = {(x, y): 100.0 if (x // 24 + y // 24) % 2 else 10.0 for y in range(size) for x in range(size)}
        for _ in range(5):
            heat = {
                (x, y): 0.2
                * sum(heat.get(near, 0) for near in [(x, y), (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)])
                for x, y in heat
            }
        for found, expected in zip(array.array("f", self.plate(4, size, 5)), heat.values(), strict=True):
            self.assertAlmostEqual(found, expected, places=3)

    def test_unbound_ranks_divide_the_cores(self):
        def units(ranks):
            self.plate(ranks, 8, 1)
            return [int(count) for count in re.findall(r"on (\d+) compute units", self.printed)]

        (cores,) = units(1)
        self.assertEqual(units(2), [max(1, cores // 2)] * 2)

    def test_the_checker_is_quiet(self):
        ended = self.execute(*mpirun(2), RUNNEL, "check", "--checks", "all,-leaks", "--", self.stencil, 16, 3)
        self.assertEqual((ended.returncode, ended.stderr), (0, ""))
        self.assertIn("mean temperature", ended.stdout)


class Ranks(ToolTest):
    UNFAILING = ["sh", "-c", '"$@"; true', "sh"]  # mpirun may kill the other ranks once one fails.
    # Each rank runs a kernel with its own name, and that of rank 1 is sound.
    PROGRAM = [*UNFAILING, "sh", "-c", '"$0" kernels.cl rank$OMPI_COMM_WORLD_RANK 4096', LAUNCHER]

    def setUp(self):
        super().setUp()
        source = "kernel void rank%d(global int *p, int n) { p[get_global_id(0) + %d] = n; }\n"
        self.write("kernels.cl", source % (0, 1) + source % (1, 0) + source % (2, 1))

    def files(self, pattern):
        return sorted(path.name for path in self.folder.glob(pattern))

    def kernels_in(self, name):
        text = (self.folder / name).read_text()
        reports = json.loads(text)["reports"] if ".json" in name else map(json.loads, text.splitlines())
        return sorted(report["kernel"] for report in reports if report.get("kind") == "out-of-bounds")

    def assert_separate(self, name):
        self.assertEqual([self.kernels_in(f"{name}.rank{rank}") for rank in range(3)], [["rank0"], [], ["rank2"]])

    def test_a_bound_rank_keeps_to_its_core_and_finds_its_launcher_behind_a_wrapper(self):
        ranks = min(2, len(os.sched_getaffinity(0)))
        wrapped = ["sh", "-c", '"$0" devices; true', RUNNEL]
        ended = self.execute(*mpirun(ranks, "hwthread"), *wrapped, RUNNEL_LOG="1")
        self.assertEqual(re.findall(r"compute units +(\d+)", ended.stdout), ["1"] * ranks)
        if ranks == 2:
            self.assertIn(f"1 cores in its mask; 2 ranks have {len(os.sched_getaffinity(0))} in all", ended.stderr)

    def test_each_rank_sees_its_own_gpus(self):
        def gpus(ranks, count):
            listing = ["sh", "-c", '"$0" devices > gpus.$OMPI_COMM_WORLD_RANK', RUNNEL]
            mock = {"LD_LIBRARY_PATH": BUILD / "tests/cuda", "MOCK_CUDA_DEVICES": str(count), "RUNNEL_DEVICES": "all"}
            self.output_of(*mpirun(ranks), *listing, **mock)
            return [re.findall(r"Mock GPU (\d)", (self.folder / f"gpus.{rank}").read_text()) for rank in range(ranks)]

        self.assertEqual(gpus(2, 4), [["0", "2"], ["1", "3"]])
        self.assertEqual(gpus(3, 2), [["0"], ["1"], ["0"]])

    def test_logs_of_the_settings(self):
        ended = self.execute(*mpirun(3), *self.PROGRAM, RUNNEL_CHECK="memory", RUNNEL_CHECK_LOG="log")
        self.assertIn("(rank 2)", ended.stderr)
        self.assert_separate("log")
        self.assertEqual(self.kernels_in("log"), ["rank0", "rank2"])

    def test_check_inside_mpirun(self):
        checked = [RUNNEL, "check", "--json", "out.json", "--", *self.PROGRAM]
        self.execute(*mpirun(3), *self.UNFAILING, *checked, RUNNEL_CHECK_LOG="log")
        self.assertEqual(self.files("out*"), [f"out.json.rank{rank}" for rank in range(3)])
        self.assert_separate("out.json")
        self.assert_separate("log")

    def test_check_around_mpirun(self):
        (self.folder / "tmp").mkdir()
        command = [RUNNEL, "check", "--json", "out.json", "--", *mpirun(3), *self.PROGRAM]
        self.assertEqual(self.execute(*command, TMPDIR=self.folder / "tmp").returncode, 66)
        self.assert_separate("out.json")
        self.assertEqual(self.kernels_in("out.json"), ["rank0", "rank2"])
        self.assertEqual(self.files("tmp/runnel*"), [])

    def test_a_name_that_ends_in_a_number_is_no_ranks_own_outside_mpirun(self):
        self.execute(RUNNEL, "check", "--json", "out2.json", "--", *mpirun(3), *self.PROGRAM)
        self.assert_separate("out2.json")
        ended = self.execute(RUNNEL, "check", "--json", "out2.json", "--", *mpirun(2), *self.PROGRAM)
        self.assertEqual(re.findall(r"(rank\d) is from an earlier run", ended.stderr), ["rank2"])

    def test_a_rank_that_is_killed_keeps_its_reports(self):
        script = (
            '"$0" kernels.cl rank2 4096; until grep -q out-of-bounds out.json.rank1; do sleep 0.05; done; kill -9 $PPID'
        )
        command = [RUNNEL, "check", "--json", "out.json", "--", "sh", "-c", script, LAUNCHER]
        ended = self.execute(*command, RUNNEL_RANK="1/2", RUNNEL_CHECK_LOG="log", TMPDIR=self.folder)
        self.assertEqual(ended.returncode, -9)
        self.assertEqual([self.kernels_in(name) for name in ("out.json.rank1", "log")], [["rank2"]] * 2)

    def test_a_ranks_recording_is_that_of_its_process_with_launches(self):
        program = ["sh", "-c", '"$0" kernels.cl missing 1; "$0" kernels.cl rank1 1', LAUNCHER]
        (self.folder / "run.rec").symlink_to("elsewhere")
        self.output_of(RUNNEL, "record", "-o", "run.rec", "--", *mpirun(2), *program)
        self.assertEqual([self.recorded_kernel(f"run.rec.rank{rank}") for rank in range(2)], ["rank1"] * 2)
        self.assertEqual((self.folder / "run.rec").readlink().name, "elsewhere")

    def recorded_kernel(self, name):
        return self.output_of(RUNNEL, "replay", "--list", name).split()[-1]

    def test_record(self):
        self.write("kernels.cl", "".join(f"kernel void rank{rank}(global int *p, int n) {{}}\n" for rank in range(3)))
        record, names = [RUNNEL, "record", "-o", "run.rec", "--"], [f"run.rec.rank{rank}" for rank in range(3)]
        for command, more in ([*mpirun(3), *record], []), ([*record, *mpirun(3)], ["run.rec"]):
            self.output_of(*command, *self.PROGRAM)
            self.assertEqual(self.files("run*"), more + names)
            self.assertEqual([self.recorded_kernel(name) for name in names], ["rank0", "rank1", "rank2"])
        self.assertEqual(self.recorded_kernel("run.rec"), "rank0")
        self.output_of(*record, LAUNCHER, "kernels.cl", "rank2", 1)
        self.assertEqual([self.recorded_kernel(name) for name in ("run.rec", names[0])], ["rank2", "rank0"])


if __name__ == "__main__":
    unittest.main()
