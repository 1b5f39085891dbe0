"""What the tests of `runnel`'s tools share. They use the tools as a user would."""

import os
import resource
import subprocess
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path

BUILD = Path(os.environ["RUNNEL_BUILD_DIR"])
RUNNEL = BUILD / "bin/runnel"
LAUNCHER = BUILD / "tests/bin/launcher"
KERNELS = Path(__file__).parent / "kernels"

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def line_of(file, mark):
    """The number of the line that ends in a comment with this mark."""
    (number,) = [n for n, text in enumerate(file.read_text().splitlines(), 1) if text.endswith(f"// {mark}")]
    return number


def huge_kernel(branches=450):
    """One that the compiler cuts into pieces. Work-item 37 crashes on the last line."""
    steps = (
        f"if (n > {k % 5}) out[i + {k % 32 * 64}] = x = x * 3 + 1; else if (n < -{k}) return;" for k in range(branches)
    )
    head = "kernel void huge(global int *out, int n) { long i = get_global_id(0); int x = out[i];"
    return "\n".join([head, *steps, "out[i == 37 ? (long)n << 40 : i] = x; }"])


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class ToolTest(unittest.TestCase):
    """Each test has a working directory and a cache of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def environment_with(self, **settings):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("RUNNEL_", "OCL_ICD"))}
        own = {"XDG_CACHE_HOME": self.folder / "cache", "OCL_ICD_VENDORS": BUILD / "vendors", "RUNNEL_DEVICES": "cpu"}
        return inherited | own | settings

    def execute(self, *words, merged=False, **settings):
        return subprocess.run(
            [str(word) for word in words],
            cwd=self.folder,
            env=self.environment_with(**settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merged else subprocess.PIPE,
            errors="replace",
            timeout=240,
        )

    def output_of(self, *words, status=0, **settings):
        ended = self.execute(*words, **settings)
        self.assertEqual(ended.returncode, status, f"{ended.stdout}{ended.stderr}")
        return ended.stdout

    def assert_in_order(self, text, *parts):
        rest = text
        for part in parts:
            self.assertTrue(part in rest, f"{part!r} is missing, or out of order, in:\n{text}")
            rest = rest[rest.index(part) + len(part) :]
