"""`runnel debug --dap`, driven as an editor would. TEST_GDB names another gdb to try."""

import itertools
import os
import shutil
import sys
import tomllib
import unittest
from pathlib import Path
from typing import Any

from server import Server
from tools import BUILD, KERNELS, LAUNCHER, RUNNEL, ToolTest, line_of

ROOT = Path(__file__).parents[2]
GDB = Path(os.environ.get("TEST_GDB", BUILD / "conda/dap/bin/gdb"))
SCENE = KERNELS / "scene.cl"


class Editor(Server):
    def __init__(self, words: list[Any], folder: Path, environment: dict[str, Any]) -> None:
        super().__init__(words, folder, environment)
        self.numbers = itertools.count(1)
        self.thread = 0
        self.frames: list[Any] = []

    def start(self, command: str, **arguments: Any) -> int:
        self.send(
            {"seq": (number := next(self.numbers)), "type": "request", "command": command, "arguments": arguments}
        )
        return number

    def response_to(self, number: int) -> Any:
        return self.wait_for(lambda message: message.get("request_seq") == number)

    def ask(self, command: str, **arguments: Any) -> Any:
        response = self.response_to(self.start(command, **arguments))
        assert response["success"], response
        return response.get("body")

    def event(self, *names: str) -> Any:
        return self.wait_for(lambda message: message.get("event") in names)

    def set_breakpoints(self, file: Path, *lines: Any) -> None:
        places = [line if isinstance(line, dict) else {"line": line} for line in lines]
        self.ask("setBreakpoints", source={"path": file}, breakpoints=places)

    def launch(self, breakpoints: dict[Path, list[Any]], client: str = "vscode", **arguments: Any) -> None:
        self.ask("initialize", adapterID="runnel", clientID=client, linesStartAt1=True, supportsVariableType=True)
        launch = self.start("launch", **arguments)
        self.event("initialized")
        for file, lines in breakpoints.items():
            self.set_breakpoints(file, *lines)
        self.ask("configurationDone")
        assert (response := self.response_to(launch))["success"], response

    def stop(self, command: str = "") -> Any:
        """Gives why it has stopped, and looks at the stack."""
        if command:
            self.ask(command, threadId=self.thread)
        event = self.event("stopped", "exited")
        assert event["event"] == "stopped", self.output()
        self.thread = event["body"]["threadId"]
        self.frames = self.ask("stackTrace", threadId=self.thread, levels=20)["stackFrames"]
        return event["body"]

    def place(self, depth: int = 0) -> tuple[str, Path, int]:
        frame = self.frames[depth]
        return frame["name"], Path(frame["source"]["path"]), frame["line"]

    def members(self, holder: Any) -> dict[str, Any]:
        found = self.ask("variables", variablesReference=holder["variablesReference"])["variables"]
        return {variable["name"]: variable for variable in found}

    def values(self, holder: Any) -> dict[str, str]:
        return {name: member["value"] for name, member in self.members(holder).items()}

    def variables(self) -> dict[str, Any]:
        scopes = self.ask("scopes", frameId=self.frames[0]["id"])["scopes"]
        shown = [self.members(scope) for scope in scopes if scope["name"] in ("Arguments", "Locals")]
        return {name: variable for members in shown for name, variable in members.items()}

    def evaluate(self, expression: str, context: str = "watch") -> str:
        return self.ask("evaluate", expression=expression, context=context, frameId=self.frames[0]["id"])["result"]

    def output(self) -> str:
        return "".join(message["body"]["output"] for message in self.unclaimed if message.get("event") == "output")

    def finish(self, last_words: str) -> int:
        """Gives the program's status."""
        self.ask("continue", threadId=self.thread)
        event = self.event("stopped", "exited")
        assert event["event"] == "exited", event
        self.wait_for(lambda message: message.get("event") == "output" and last_words in message["body"]["output"])
        self.ask("disconnect")
        assert self.process.wait() == 0
        return event["body"]["exitCode"]


class Debugging(ToolTest):
    def editor(self, *options: Any) -> Editor:
        words = [RUNNEL, "debug", "--dap", *(() if "--gdb" in options else ("--gdb", GDB)), "-nx", *options]
        editor = Editor(words, self.folder, self.environment_with(OCL_ICD_VENDORS=self.folder / "none"))
        self.addCleanup(editor.close)
        return editor

    def test_breakpoints_steps_vectors_and_structs(self) -> None:
        # The file is not near the program, and the editor knows it by a link.
        file = self.folder / 'a "project"' / "scene.cl"
        file.parent.symlink_to(KERNELS)
        editor = self.editor()
        arguments = {"program": LAUNCHER, "args": [SCENE, "shade", "8", "4"], "env": {"EXTRA": "a b"}, "checks": "none"}
        editor.launch({file: [line_of(SCENE, "first")]}, **arguments)
        self.assertEqual(editor.stop()["reason"], "breakpoint")
        self.assertEqual(editor.place(), ("shade", file, line_of(SCENE, "first")))
        changes = [
            message["body"]["breakpoint"] for message in editor.unclaimed if message.get("event") == "breakpoint"
        ]
        self.assertEqual((changes[-1]["verified"], changes[-1]["source"]["path"]), (True, str(file)))
        self.assertIn("EXTRA = a b", editor.evaluate("show environment EXTRA", "repl"))

        for _ in range(4):
            self.assertEqual(editor.stop("next")["reason"], "step")
        self.assertEqual(editor.place(), ("shade", file, line_of(SCENE, "call")))
        variables = editor.variables()
        self.assertEqual((variables["n"]["value"], variables["light"]["value"]), ("7", "{4, 5, 6, 0}"))
        self.assertEqual(editor.values(variables["light"]), {"x": "4", "y": "5", "z": "6", "w": "0"})
        ball = editor.members(editor.ask("evaluate", expression="*b", context="watch", frameId=editor.frames[0]["id"]))
        self.assertEqual(editor.values(ball["centre"]), {"x": "10", "y": "20", "z": "30"})
        self.assertEqual(ball["radius"]["value"], "1.5")
        self.assertEqual(editor.evaluate("light.zy", "hover"), "{6, 5}")
        self.assertIn("= {4, 5, 6, 0}\n", editor.evaluate("print light", "repl"))

        editor.stop("stepIn")
        self.assertEqual(editor.place(), ("brighten", file, line_of(SCENE, "helper")))
        self.assertEqual(editor.place(1), ("shade", file, line_of(SCENE, "call")))
        editor.stop("stepOut")
        self.assertEqual(editor.place()[0], "shade")

        editor.set_breakpoints(file, {"line": line_of(SCENE, "store"), "condition": "get_global_id(0) == 6"})
        editor.stop("continue")
        self.assertEqual(editor.variables()["i"]["value"], "6")
        self.assertEqual(editor.finish("sum "), 0)

    def test_a_chosen_work_item_and_local_memory(self) -> None:
        editor = self.editor("--", LAUNCHER, SCENE, "reverse", "4096", "4")
        editor.launch({SCENE: [line_of(SCENE, "barrier"), line_of(SCENE, "after")]}, workItem=[4005])
        editor.stop()
        self.assertEqual(editor.place(), ("reverse", SCENE, line_of(SCENE, "barrier")))
        self.assertIn("work-item (4005, 0, 0)", [thread["name"] for thread in editor.ask("threads")["threads"]])
        editor.stop("next")
        self.assertEqual(editor.place()[2], line_of(SCENE, "after"))
        variables = editor.variables()
        self.assertEqual(list(editor.values(variables["shared"]).values()), ["100", "101", "102", "103"])
        self.assertEqual(editor.values(variables["__work_item"])["local_id"], "{1, 0, 0}")

        editor.evaluate("work-item 4050", "repl")
        editor.stop("continue")
        self.assertEqual((editor.evaluate("get_global_id(0)"), editor.place()[2]), ("4050", line_of(SCENE, "barrier")))
        editor.evaluate("work-item off", "repl")
        editor.stop("continue")
        self.assertEqual(editor.evaluate("get_global_id(0)"), "4051")
        editor.set_breakpoints(SCENE)
        self.assertEqual(editor.finish("sum "), 0)

    def test_a_chosen_work_item_with_no_breakpoint_stops_at_its_first_line(self) -> None:
        editor = self.editor()
        editor.launch({}, program=LAUNCHER, args=[SCENE, "shade", "64,4", "8,2"], workItem="13,2")
        self.assertEqual(editor.stop()["reason"], "entry")
        self.assertEqual(editor.place(), ("shade", SCENE, line_of(SCENE, "first")))
        self.assertEqual(editor.values(editor.variables()["__work_item"])["global_id"], "{13, 2, 0}")

    def test_a_python_host_stops_at_a_breakpoint_and_at_a_report(self) -> None:
        shutil.copytree(ROOT / "examples/tutorial", self.folder / "project")
        kernel = self.folder / "project/reverse.cl"
        # Version managers put such a script in the interpreter's place.
        self.write("bin/python3", f'#!/bin/sh\nexec {sys.executable} "$@"\n').chmod(0o755)
        helix = tomllib.loads((ROOT / "editors/helix/languages.toml").read_text())["language"][0]["debugger"]
        (template,) = (one["args"] for one in helix["templates"] if one["name"] == "python")
        editor = self.editor()
        arguments = template | {"args": ["reverse.py"], "cwd": kernel.parent, "env": {"PATH": self.folder / "bin"}}
        editor.launch({kernel: [5]}, "hx", **arguments)
        self.assertEqual((editor.stop()["reason"], editor.place()), ("breakpoint", ("reverse", kernel, 5)))
        threads = [message["body"] for message in editor.unclaimed if message.get("event") == "thread"]
        self.assertEqual(threads[-1], {"reason": "started", "threadId": editor.thread})
        self.assertNotIn("No source file", editor.output())
        editor.set_breakpoints(kernel)
        stop = editor.stop("continue")
        self.assertEqual((stop["reason"], editor.place()[:2]), ("exception", ("reverse", kernel)))
        self.assertIn(f"{kernel}:6", editor.ask("exceptionInfo", threadId=editor.thread)["description"])
        self.assertIn("i", editor.variables())

    def test_a_report_in_a_recording(self) -> None:
        file = self.write(
            "far.cl", "kernel void k(global int *out, int n) {\nint i = get_global_id(0) * 600;\nout[i] = n;\n}"
        )
        self.output_of(
            RUNNEL, "record", "-o", "run.rec", "--", LAUNCHER, file, "k", "8", RUNNEL_CHECK="memory", status=66
        )
        editor = self.editor()
        editor.launch({}, recording="run.rec", checks="memory")
        stop = editor.stop()
        self.assertEqual((stop["reason"], stop["description"]), ("exception", "out-of-bounds"))
        self.assertIn("write of 4 bytes at offset 16800 of 'out'", stop["text"])
        self.assertEqual((editor.place(), editor.variables()["i"]["value"]), (("k", file, 3), "4200"))
        editor.finish("the checker found 1 error")

    def test_breakpoints_in_a_header_and_behind_a_line_directive(self) -> None:
        header = self.write("twice.h", "int twice(int x) {\n  return 2 * x;\n}\n")
        file = self.write("k.cl", '#include "twice.h"\nkernel void k(global int *out, int n) {\n*out = twice(n);\n}')
        joined = self.write("joined", f'#define BEFORE\n#line 1 "{file}"\n{file.read_text()}')
        editor = self.editor()
        editor.launch({file: [3], header: [2]}, program=LAUNCHER, args=[joined, "k", "1"], checks="none")
        editor.stop()
        self.assertEqual(editor.place(), ("k", file, 3))
        editor.stop("continue")
        self.assertEqual((editor.place(), editor.evaluate("x")), (("twice", header, 2), "7"))

    def test_mistakes_in_a_launch_are_told_and_can_be_put_right(self) -> None:
        editor = self.editor()
        editor.ask("initialize", adapterID="runnel")
        for arguments, complaint in (
            ({}, 'name a "program"'),
            ({"program": "./absent"}, "absent"),
            ({"program": LAUNCHER, "checks": "dance"}, "not a check"),
            ({"program": LAUNCHER, "workItem": [-1]}, "one to three numbers"),
            ({"program": LAUNCHER, "env": ["A=1"]}, '"env" must'),
            ({"program": LAUNCHER, "args": "a b"}, '"args" must'),
            ({"recording": SCENE}, "recording"),
        ):
            response = editor.response_to(editor.start("launch", **arguments))
            self.assertFalse(response["success"])
            self.assertIn(complaint, response["message"])
        editor.start("launch", program=LAUNCHER)
        editor.event("initialized")
        editor.ask("configurationDone")
        self.assertEqual(editor.event("exited")["body"]["exitCode"], 2)

    def test_a_gdb_that_will_not_do_is_explained_to_the_editor(self) -> None:
        for script, complaint in (
            ("echo 'GNU gdb (Debian 13.1-3) 13.1'", "is version 13.1"),
            ("exit 1", "cannot be run"),
            ('if [ "$1" = --version ]; then echo GNU gdb 17.1; else read -r request; fi', "built with Python"),
        ):
            (gdb := self.write("gdb", f"#!/bin/sh\n{script}\n")).chmod(0o755)
            editor = self.editor("--gdb", gdb)
            response = editor.response_to(editor.start("initialize"))
            self.assertEqual((response["success"], editor.process.wait()), (False, 1))
            self.assertIn(complaint, response["message"])


if __name__ == "__main__":
    if not GDB.exists():
        print(f"Skipped: there is no {GDB}. scripts/test provides it.")
        sys.exit(77)
    unittest.main()
