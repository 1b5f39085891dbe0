"""`--help`, and the man pages and completion scripts that are made from it."""

import os
import pty
import re
import select
import shlex
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from tools import BUILD, RUNNEL, ToolTest

SOURCE = Path(__file__).parents[2] / "src"
sys.path.append(str(SOURCE / "cli/manuals"))
from help_page import read_page  # noqa: E402

TOP, BRCC = (read_page(BUILD / "bin" / name, [name]) for name in ("runnel", "brcc"))
PAGES = [TOP, *TOP.commands, BRCC]


class Help(ToolTest):
    def test_everything_is_described(self):
        for page in PAGES:
            self.assertTrue(
                page.summary and page.paragraphs and page.sections["Examples"] and page.sections["Exit status"]
            )
            for entry in (entry for entries in page.sections.values() for entry in entries):
                self.assertGreater(len(entry.meaning), 5, f"{page.words}: {entry.term}")

    def test_every_declared_command_and_option_is_listed(self):
        declarations = (SOURCE / "cli/main.cpp").read_text()
        commands = set(re.findall(r'add_(?:tool|reader|analyser)\("(\w+)"', declarations))
        self.assertEqual({command.words[1] for command in TOP.commands}, commands)
        listed = {option.name for page in PAGES[:-1] for option in page.options if option.name.startswith("--")}
        self.assertEqual(listed, set(re.findall(r'[",](--[a-z-]+)"', declarations)))
        letters = re.search(
            r'getopt_long\(count, words, "(.*?)"', (SOURCE / "brook/brcc/command_line.cpp").read_text()
        )[1]
        self.assertLessEqual(
            {f"-{letter}" for letter in letters if letter != ":"}, {option.name for option in BRCC.options}
        )

    def test_examples_use_options_that_exist(self):
        for page in TOP.commands:
            for example in page.sections["Examples"]:
                used = re.findall(r" (--[a-z-]+)", example.term.split(" -- ")[0])
                self.assertLessEqual(set(used), {option.name for option in page.options})

    def test_a_mistake_shows_the_usage(self):
        self.assertEqual(self.output_of(RUNNEL, "help", "diff"), self.output_of(RUNNEL, "diff", "--help"))
        for words in ["record", "--", "true"], ["doctor", "--timeout", "0"], ["completion", "csh"], ["help", "dance"]:
            ended = self.execute(RUNNEL, *words)
            self.assertEqual(ended.returncode, 2)
            self.assertIn(f"Usage: runnel {words[0]}", ended.stderr)

    def test_a_list_of_numbers_ends_with_its_word(self):
        kernel = self.write("k.cl", "kernel void k(global int *p) { p[get_group_id(0)] = 1; }")
        self.assertIn("groups of 8x2", self.output_of(RUNNEL, "analyze", "--local-size", "8,2", kernel))
        self.assertIn("groups of 8x2", self.output_of(RUNNEL, "analyze", "--local-size", "8", "2", kernel))
        self.assertEqual(self.execute(RUNNEL, "analyze", "--local-size", "1,1,1,1", kernel).returncode, 2)

    @unittest.skipUnless(shutil.which("man"), "needs man")
    def test_man_pages_hold_all_that_help_says(self):
        for page in PAGES:
            ended = self.execute("man", "--warnings", "-M", BUILD / "share/man", "-".join(page.words), LC_ALL="C")
            self.assertEqual((ended.returncode, ended.stderr), (0, ""))
            entries = [entry for entries in page.sections.values() for entry in entries]
            texts = [*page.usages, *page.paragraphs, *(f"{entry.term} {entry.meaning}" for entry in entries)]
            self.assert_in_order(
                "".join(ended.stdout.split()), *("".join(text.replace("`", "").split()) for text in texts)
            )


class Completion(ToolTest):
    CASES = {
        "runnel doc": "doctor",
        "runnel help ext": "extract",
        "runnel completion fi": "fish",
        "runnel check --sar": "--sarif",
        "runnel record --results fi": "first",
        "runnel replay --list exa": "example.rec",
        "runnel check --suppressions exa": "example.rec",
        "runnel run -- path-tra": "path-tracer",
        "runnel check -- cat exa": "example.rec",
        "brcc --dep": "--depfile",
        "brcc -I fol": "folder",
    }

    def setUp(self):
        super().setUp()
        self.write("example.rec", "")
        self.write("folder/file", "")
        self.environment = {
            "PATH": f"{BUILD}/bin:{Path(sys.executable).parent}:/usr/bin:/bin",
            "HOME": str(self.folder),
            "TERM": "vt100",
        }

    def press_tab(self, shell, start_up):
        """Types each case at a terminal, and then has the shell echo the line that it has completed."""
        screen, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        session = self.enterContext(
            subprocess.Popen(["setsid", "-c", *shell], cwd=self.folder, env=self.environment, **streams)
        )
        self.addCleanup(session.kill)

        def type_until(keys, pattern):
            os.write(screen, keys.encode())
            shown = ""
            while not (found := re.search(pattern, shown, re.DOTALL)):
                self.assertTrue(select.select([screen], [], [], 100)[0], shown)
                shown += os.read(screen, 4096).decode()
            return found

        type_until(f"{start_up}; PS1=ready$((1))\n", "ready1")
        for typed, expected in self.CASES.items():
            line = type_until(f"{typed}\t\x01echo line$((1)) \n", r"line1 (.*?)\r.*ready1")[1]
            self.assertEqual(line.split()[-1].rstrip("/="), expected, typed)

    def test_bash(self):
        self.press_tab(["bash", "--norc"], "source <(runnel completion bash)")

    def test_zsh(self):
        start = "bindkey -e; autoload compinit; compinit -D -u"
        self.press_tab(["zsh", "-f"], f"{start}; source <(runnel completion zsh)")
        self.press_tab(["zsh", "-f"], f"fpath+={shlex.quote(str(BUILD))}/share/zsh/site-functions; {start}")

    def test_fish(self):
        for typed, expected in self.CASES.items():
            script = f"runnel completion fish | source; complete -C {shlex.quote(typed)}"
            offered = self.output_of("fish", "--no-config", "-c", script, **self.environment)
            self.assertEqual(offered.split()[0].rstrip("/"), expected, typed)


if __name__ == "__main__":
    unittest.main()
