"""Runs the commands of docs/tutorial.md, and compares their output with the page."""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from tools import BUILD, ToolTest

ROOT = Path(__file__).parents[2]


def pattern_of(shown):
    """Dots stand for any lines, or for the rest of their own."""
    lines = (
        r"(.*\n)*?" if line == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n" for line in shown.splitlines()
    )
    return "".join(lines)


class Tutorial(ToolTest):
    def test_commands_do_what_the_page_shows(self):
        shutil.copytree(ROOT / "examples/tutorial", self.folder, dirs_exist_ok=True)
        sessions = "".join(re.findall(r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL))
        steps = [step.split("\n", 1) for step in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]]
        tools = {command.split()[1] for command, _ in steps if command.startswith("runnel")}
        self.assertLessEqual({"check", "debug", "analyze", "diff"}, tools)
        path = os.pathsep.join([str(BUILD / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]])
        for command, shown in steps:
            ended = self.execute("bash", "-c", command, merged=True, PATH=path, OCL_ICD_VENDORS="/nonexistent")
            self.assertTrue(re.fullmatch(pattern_of(shown), ended.stdout), f"$ {command}\n{ended.stdout}")
            self.assertEqual(ended.returncode, 0, command)


if __name__ == "__main__":
    unittest.main()
