"""What `runnel debug --dap` adds to debug.py: answers for dap/relay.cpp, and frames and values for an editor."""

import itertools
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gdb
from debug import NO_ITEM, Hook, describe, kernel_frame, session, sources, work_item
from gdb.FrameDecorator import FrameDecorator

VECTOR = re.compile(r"(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)")


def work_item_symbol(objfile: gdb.Objfile | None) -> gdb.Symbol | None:
    """Only a kernel's code has one."""
    return objfile.lookup_static_symbol("__work_item") if objfile and not objfile.is_file else None


class Aggregate:
    """gdb's adapter shows nothing of a vector, an array or a struct until it is opened."""

    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        return self.value.format_string(raw=True, max_elements=16, max_depth=2)

    def vector_length(self) -> int:
        named = self.value.type.unqualified()
        while named.code == gdb.TYPE_CODE_TYPEDEF:
            if match := VECTOR.fullmatch(named.name or ""):
                return int(match[3])
            named = named.target().unqualified()
        return 0

    def children(self) -> Iterator[tuple[str, gdb.Value]]:
        plain = self.value.type.strip_typedefs()
        if plain.code != gdb.TYPE_CODE_ARRAY:
            return ((field.name or "<anonymous>", self.value[field]) for field in plain.fields())
        length = self.vector_length()
        names = "xyzw"[:length] if length <= 4 else [f"s{index:x}" for index in range(length)]
        return (
            (name, self.value[i]) for i, name in enumerate(names or [f"[{i}]" for i in range(plain.range()[1] + 1)])
        )


def printer_for(value: gdb.Value) -> Aggregate | None:
    is_aggregate = value.type.strip_typedefs().code in (gdb.TYPE_CODE_ARRAY, gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION)
    # The type of a swizzle belongs to no file.
    return (
        Aggregate(value) if is_aggregate and (not value.type.objfile or work_item_symbol(value.type.objfile)) else None
    )


class Variable:
    """As a frame filter gives one."""

    def __init__(self, symbol: gdb.Symbol) -> None:
        self.symbol = lambda: symbol
        self.value = symbol.value


class WithWorkItem(FrameDecorator):
    def frame_locals(self) -> Any:
        table = self.inferior_frame().find_sal().symtab
        symbol = work_item_symbol(table.objfile if table else None)
        return [*(super().frame_locals() or ()), *([Variable(symbol)] if symbol else [])]


class KernelFrames:
    """An editor shows the innermost frame, which at a report is the checker's."""

    name, priority, enabled = "runnel", 100, True

    def filter(self, iterator: Iterator[Any]) -> Iterator[Any]:
        found = kernel_frame() if session.at_report else None
        first = found[0].level() if found else 0
        return map(WithWorkItem, itertools.dropwhile(lambda frame: frame.inferior_frame().level() < first, iterator))


class IsChosen(gdb.Function):
    """Whether this is the chosen work-item, or none is chosen, or this is not in a kernel.
    Each of the editor's breakpoints has it as a condition."""

    def __init__(self) -> None:
        super().__init__("_is_chosen_work_item")

    def invoke(self, *arguments: gdb.Value) -> int:
        found = kernel_frame() if work_item.chosen != NO_ITEM else None
        if found is None or tuple(int(found[1]["global_id"][d]) for d in range(3)) == work_item.chosen:
            return 1
        if not editor.is_chosen_running:
            editor.rest_breakpoints_at(found[0].pc())
        return 0


class Editor(gdb.Command):
    """Answers the adapter of `runnel debug --dap`. It is not for people."""

    def __init__(self) -> None:
        super().__init__("runnel-editor", gdb.COMMAND_OBSCURE)
        self.log = Path(os.environ.get("RUNNEL_CHECK_LOG") or sources.folder / "reports")
        self.hooks: list[Hook] = []
        self.resting: list[gdb.Breakpoint] = []
        self.pending: list[gdb.Breakpoint] = []
        self.is_chosen_running = self.at_start = False
        gdb.events.new_objfile.connect(self.on_new_file)
        gdb.events.breakpoint_modified.connect(self.on_breakpoint_change)
        gdb.events.stop.connect(lambda event: self.wake_breakpoints())

    def invoke(self, argument: str, from_tty: bool) -> None:
        question, _, details = argument.partition(" ")
        answers = {"prepare": self.prepare, "source": self.note_source, "stop": self.explain_stop}
        print(json.dumps(answers[question](json.loads(details))))

    def prepare(self, settings: Any) -> Any:
        changes = settings["env"]
        self.log = Path(changes.get("RUNNEL_CHECK_LOG") or self.log).absolute()
        for name, value in (changes | {"RUNNEL_CHECK_LOG": str(self.log)}).items():
            if value is None:
                gdb.selected_inferior().unset_env(name)
            else:
                gdb.selected_inferior().set_env(name, value)
        if settings["workItem"]:
            work_item.choose((*settings["workItem"], 0, 0)[:3], "")

    def note_source(self, path: Any) -> Any:
        sources.preferred.append(Path(path))

    def explain_stop(self, _: Any) -> Any:
        found = kernel_frame()
        gdb.selected_thread().name = describe(found[1]).partition(", which")[0] if found else None
        if session.at_report:
            entries = map(json.loads, reversed(self.log.read_text(errors="replace").rstrip("\n").split("\n")))
            report = next(entry for entry in entries if entry.get("severity") == "error")
            event = {"reason": "exception", "description": report["kind"], "text": report["message"]}
            return {"event": event, "report": report}
        at_start, self.at_start = self.at_start, False
        return {"event": {"reason": "entry"}} if at_start else {}

    def on_breakpoint_change(self, changed: gdb.Breakpoint) -> None:
        """gdb disables a pending breakpoint that has a condition, as soon as any other library is loaded."""
        if changed in self.pending and not changed.pending:
            self.pending.remove(changed)
            changed.enabled = True

    def on_new_file(self, event: gdb.NewObjFileEvent) -> None:
        self.pending = [one for one in gdb.breakpoints() if one.pending]
        if not self.hooks and session.hooks:
            self.hooks = [
                Hook("runnel_chosen_work_item_starts", lambda: self.note_chosen(True)),
                Hook("runnel_chosen_work_item_ends", lambda: self.note_chosen(False)),
            ]

    def note_chosen(self, is_running: bool) -> None:
        self.is_chosen_running = is_running
        self.wake_breakpoints()
        # Breakpoints say where to stop. Only with none does the first line do.
        work_item.stops_at_start = not any(one.visible for one in gdb.breakpoints())
        work_item.tell_driver()
        self.at_start = is_running and work_item.stops_at_start

    def rest_breakpoints_at(self, address: int) -> None:
        """A condition costs gdb milliseconds for each work-item, so none is tested until the chosen one runs."""
        for one in gdb.breakpoints():
            if one.visible and one.enabled and any(place.address == address for place in one.locations):
                one.enabled = False
                self.resting.append(one)

    def wake_breakpoints(self) -> None:
        while self.resting:
            if (one := self.resting.pop()).is_valid():
                one.enabled = True


# The console prints values as gdb in a terminal does.
gdb.execute("set print raw-values on")
gdb.execute("set print raw-frame-arguments on")
gdb.pretty_printers.append(printer_for)
gdb.frame_filters[KernelFrames.name] = KernelFrames()
IsChosen()
editor = Editor()
