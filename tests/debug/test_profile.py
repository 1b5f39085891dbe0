"""`runnel profile`."""

import json
import re
import shutil
import sys
import unittest

from tools import LAUNCHER, RUNNEL, Page, ToolTest, line_of

HOSTILE = "</pre><script>document.title = 'run'</script><img src=x> \x1b[2J"
SOURCE = f"""/* {HOSTILE} */
kernel void walk(global int *p, int n) {{
  int at = get_global_id(0), sum = 0;
  if (at % 64 == 63) return;
  for (int i = 0; i < n * 9000; i++)
    sum += p[(sum * 33 + at + i) & 4095]; /* {HOSTILE} */ // hot
  if (sum == 12345) p[at] = at;
}}
"""
CACHING = """
import sys, numpy, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
program = cl.Program(context, open(sys.argv[1]).read()).build(cache_dir=sys.argv[2])
program.walk(queue, (2048,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 16384), numpy.int32(8)).wait()
"""
# It ends without any handler of exit, and so does its child.
FORKING = """
import os, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, "kernel void tick() {}").build().tick
def launch(count):
    for _ in range(count):
        event = kernel(queue, (1,), None)
    queue.finish()
    return event
try:
    launch(1).profile.end
except cl.RuntimeError:
    print("no times", flush=True)
gate = cl.UserEvent(context)
cancelled = kernel(queue, (1,), None, wait_for=[gate])
gate.set_status(-1)
queue = cl.CommandQueue(context)
child = os.fork()
launch(10000 if child else 5)
if child:
    os.waitpid(child, 0)
os._exit(7)
"""


class Profile(ToolTest):
    def profile(self, *options):
        self.source = self.write("walk.cl", SOURCE)
        program = (LAUNCHER, self.source, "walk", "2048")
        settings = {"RUNNEL_VECTOR_WIDTH": "4", "RUNNEL_SPECIALISE": "never"}
        return self.execute(RUNNEL, "profile", *options, "--", *program, **settings)

    def test_a_program_that_keeps_binaries_of_its_own_gets_lines_too(self):
        source = self.write("walk.cl", SOURCE)
        program = (sys.executable, "-c", CACHING, source, source.parent / "binaries")
        settings = {"RUNNEL_VECTOR_WIDTH": "4", "RUNNEL_SPECIALISE": "never"}
        self.assertEqual(self.execute(*program, **settings).returncode, 0)
        ended = self.execute(RUNNEL, "profile", "--", *program, **settings)
        self.assertRegex(ended.stderr, r"%  \S+: sum \+= p")

    def test_the_hottest_line_comes_first_with_what_became_of_it(self):
        ended = self.profile()
        self.assertEqual(ended.returncode, 0, ended.stderr)
        self.assertTrue(ended.stdout.startswith("sum "), ended.stdout)
        self.assertRegex(ended.stderr, r"\nwalk +1 ")
        self.assertRegex(ended.stderr, r"\nread +1 ")
        hottest = re.search(r"% +\S+:(\d+): (.*)\n((?: {12}.*\n)*)", ended.stderr)
        self.assertEqual(int(hottest[1]), line_of(self.source, "hot"))
        self.assertIn("sum += p[", hottest[2])
        self.assert_in_order(hottest[3], "in lanes, masked", "gathered global load")
        self.assertNotIn("\x1b", ended.stderr)

    def test_the_parts_of_the_run_add_up(self):
        self.assertEqual(self.profile("-o", "report.txt", "--timeline", "run.json").stderr, "")
        report = (self.folder / "report.txt").read_text()
        parts = dict(re.findall(r"\n(kernels|transfers|waiting for the compiler|idle) +\S+ +([\d.]+)%", report))
        self.assertAlmostEqual(sum(map(float, parts.values())), 100, delta=0.3)
        slices = [e for e in json.loads((self.folder / "run.json").read_text())["traceEvents"] if e["ph"] == "X"]
        (launch,) = [each for each in slices if each["cat"] == "kernel"]
        compiled = min((e for e in slices if e["cat"] == "compile" and e["name"] == "walk"), key=lambda e: e["ts"])
        self.assertLessEqual(compiled["ts"] + compiled["dur"], launch["ts"])
        self.assertAlmostEqual(launch["dur"] / 1000, float(re.search(r"\nwalk +1 +(\S+)", report)[1]), delta=0.002)
        self.assertEqual([each["args"] for each in slices if each["name"] == "read"], [{"bytes": 4 * 4096}])

    @unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
    def test_a_browser_shows_the_source_as_text(self):
        self.assertEqual(self.profile("--html", "page.html").returncode, 0)
        browser = ("chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom")
        url = (self.folder / "page.html").as_uri()
        page = Page(self.output_of(*browser, f"--user-data-dir={self.folder}/browser", url))
        self.assertFalse({"script", "img"} & {tag for tag, _ in page.tags})
        self.assert_in_order(page.text, "Profile of", "kernel walk", "gathered global load", "kernel void walk(")
        self.assertIn(HOSTILE.replace("\x1b", "\\x1b"), page.text)
        links = [attributes["href"] for tag, attributes in page.tags if tag == "a"]
        self.assertEqual(links[0], f"#line-0-{line_of(self.source, 'hot')}")
        self.assertLessEqual({link[1:] for link in links}, {attributes.get("id") for _, attributes in page.tags})

    def test_every_process_counts_however_it_ends(self):
        ended = self.execute(RUNNEL, "profile", "--", sys.executable, "-c", FORKING)
        self.assertEqual((ended.returncode, ended.stdout), (7, "no times\n"), ended.stderr)
        self.assertRegex(ended.stderr, r"\ntick +10006 ")

    def test_it_replaces_only_its_own_files(self):
        precious = self.write("notes.txt", "mine")
        for options in (["-o", precious], ["--html", precious], ["--timeline", precious], ["-o", "a", "--html", "a"]):
            ended = self.execute(RUNNEL, "profile", *options, "--", "touch", "ran")
            self.assertEqual(ended.returncode, 1, options)
        self.assertEqual(self.execute(RUNNEL, "profile", "-o", "no/folder", "--", "touch", "ran").returncode, 1)
        self.assertEqual(precious.read_text(), "mine")
        self.assertFalse((self.folder / "ran").exists())
        self.execute(RUNNEL, "profile", "-o", "result", "--", "sh", "-c", "echo mine > result")
        self.assertEqual((self.folder / "result").read_text(), "mine\n")
        self.output_of("sh", "-c", '"$0" profile -o /dev/stdout -- echo " too" >> notes.txt', RUNNEL)
        self.assertTrue(precious.read_text().startswith("mine too\nProfile of"))
        for _ in range(2):
            self.output_of(RUNNEL, "profile", "-o", "a", "--html", "b", "--timeline", "c", "--", sys.executable, "-V")
        self.assertIn("No kernel ran on Runnel.", (self.folder / "a").read_text())


if __name__ == "__main__":
    unittest.main()
