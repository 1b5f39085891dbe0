"""What `runnel debug` adds to gdb: the current work-item, and stops at a chosen one and at the checker's reports."""

import atexit
import filecmp
import itertools
import os
import shutil
import struct
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import gdb

PER_DIMENSION = "global_id local_id group_id global_size local_size enqueued_local_size num_groups global_offset"
SINGLE = "work_dim global_linear_id local_linear_id"
NO_ITEM = (2**64 - 1, 0, 0)


def kernel_frame() -> tuple[gdb.Frame, gdb.Value] | None:
    """The innermost frame that is a kernel's, and its work-item."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        table = frame.find_sal().symtab
        item = table.objfile.lookup_static_symbol("__work_item") if table else None
        if item is not None:
            return frame, item.value()
        frame = frame.older()
    return None


def describe(item: gdb.Value) -> str:
    def ids(name: str) -> str:
        return ", ".join(str(int(item[name][dimension])) for dimension in range(3))

    return f"work-item ({ids('global_id')}), which is ({ids('local_id')}) of group ({ids('group_id')})"


def address_in_driver(symbol: str) -> int | None:
    try:
        return int(gdb.parse_and_eval(f"(unsigned long)&{symbol}"))
    except gdb.error:
        return None


def set_breakpoint(place: str) -> None:
    """Without gdb's complaint that it cannot find the place, which is in a kernel that has yet to be built."""
    said = gdb.execute(f"break {place}", to_string=True)
    print(said.splitlines()[-1] if said.rstrip().endswith("pending.") else said.rstrip())


class KernelBreak(gdb.Command):
    """Set a breakpoint in a kernel that need not be built yet.
    Usage: kernel-break LOCATION"""

    def __init__(self) -> None:
        super().__init__("kernel-break", gdb.COMMAND_BREAKPOINTS)

    def invoke(self, argument: str, from_tty: bool) -> None:
        set_breakpoint(argument)


class WorkItem(gdb.Command):
    """Show the current work-item, or stop in a chosen one.
    Usage: work-item [X [Y [Z]] [at LOCATION] | off]
    With a global id, each launch stops when that work-item comes to LOCATION, or else to the kernel's first line."""

    def __init__(self) -> None:
        super().__init__("work-item", gdb.COMMAND_BREAKPOINTS)
        self.chosen: tuple[int, ...] = NO_ITEM
        self.places: list[gdb.Breakpoint] = []
        self.stops_at_start = False

    def invoke(self, argument: str, from_tty: bool) -> None:
        numbers, _, place = argument.partition(" at ")
        words = numbers.replace(",", " ").split()
        if not words:
            found = kernel_frame() if gdb.selected_thread() else None
            if found is None:
                raise gdb.GdbError("This thread is not in a kernel.")
            print(describe(found[1]))
        elif words == ["off"]:
            self.choose(NO_ITEM, "")
        elif len(words) <= 3 and all(word.isdecimal() and int(word) < 2**64 for word in words):
            self.choose((*map(int, words), 0, 0)[:3], place)
            print(f"Each launch will stop in work-item {self.chosen}.")
        else:
            raise gdb.GdbError("Usage: work-item [X [Y [Z]] [at LOCATION] | off]")

    def choose(self, item: tuple[int, ...], place: str) -> None:
        self.places = [earlier for earlier in self.places if earlier.is_valid()]
        while item != self.chosen and self.places:
            self.places.pop().delete()
        self.chosen, self.stops_at_start = item, not place
        if place:
            # Others may run while it waits at a barrier. gdb inverts the result of && in OpenCL C.
            condition = " & ".join(f"(__work_item.global_id[{d}] == {number})" for d, number in enumerate(item))
            set_breakpoint(f"{place} -force-condition if {condition}")  # A line of SYCL is the host's too.
            self.places.append(gdb.breakpoints()[-1])
            self.enable_places(bool(gdb.selected_thread() and kernel_frame()))
        self.tell_driver()

    def enable_places(self, enabled: bool) -> None:
        """A condition costs gdb milliseconds for each work-item, so it is tested only while the chosen one runs."""
        for place in self.places:
            if place.is_valid():
                place.enabled = enabled

    def tell_driver(self) -> None:
        address = address_in_driver("runnel_chosen_work_item") if gdb.selected_thread() else None
        if address is not None:
            gdb.selected_inferior().write_memory(address, struct.pack("=4Q", *self.chosen, self.stops_at_start))


class Sources:
    """A folder for source that was only ever a string. It lasts as long as gdb."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="runnel-"))
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)
        gdb.execute(f"set environment RUNNEL_SOURCE_DIR={self.folder}")
        self.seen: set[Path] = set()
        self.preferred: list[Path] = []  # Those in which an editor has set breakpoints.

    @staticmethod
    def files_nearby() -> Iterator[Path]:
        """Those that the program's arguments name, and those near the program and the working directory."""
        arguments = Path(f"/proc/{gdb.selected_inferior().pid}/cmdline").read_bytes()
        yield from map(Path, os.fsdecode(arguments).split("\0"))
        for top in (Path.cwd(), Path(gdb.selected_inferior().progspace.filename or ".").parent):
            for folder, _, names in itertools.islice(os.walk(top), 200):
                yield from (Path(folder, name) for name in names if name.endswith((".cl", ".ocl", ".opencl")))

    def link_to_originals(self) -> None:
        """If the string was read from a file, a breakpoint may name that file too."""
        for kept in set(self.folder.glob("*/program.cl")) - self.seen:
            self.seen.add(kept)
            for file in itertools.chain(self.preferred, self.files_nearby()):
                if not (os.path.isfile(file) and os.access(file, os.R_OK)) or file.samefile(kept):
                    continue
                if filecmp.cmp(kept, file, shallow=False):
                    kept.unlink()
                    kept.symlink_to(file.resolve())
                    gdb.execute("set basenames-may-differ on")
                    break


class Hook(gdb.Breakpoint):
    """Acts when the driver calls a function, and lets the program go on."""

    def __init__(self, function: str, action: Callable[[], None]) -> None:
        super().__init__(function, internal=True)
        self.action = action

    def stop(self) -> bool:
        self.action()
        return False


def before_new_code() -> None:
    """Comes before gdb looks for breakpoints in a kernel's code."""
    work_item.tell_driver()
    sources.link_to_originals()


def pass_trap() -> None:
    """A kernel traps for the chosen work-item. x86 stops after the instruction, but Arm on it, where it would stay."""
    frame = gdb.newest_frame()
    if str(frame.architecture().disassemble(frame.pc())[0]["asm"]).split() == ["brk", "#0xf000"]:
        gdb.execute("set var $pc += 4")


class Session:
    def __init__(self) -> None:
        self.hooks: list[gdb.Breakpoint] = []
        self.shown = ""
        self.at_report = False
        gdb.events.new_objfile.connect(self.on_new_file)
        gdb.events.stop.connect(self.on_stop)

    def on_new_file(self, event: gdb.NewObjFileEvent) -> None:
        if self.hooks or not Path(event.new_objfile.filename or "").name.startswith("librunnel.so"):
            return
        self.hooks = [
            gdb.Breakpoint("runnel_check_reported", internal=True),
            Hook("__jit_debug_register_code", before_new_code),
            Hook("runnel_chosen_work_item_starts", lambda: work_item.enable_places(True)),
            Hook("runnel_chosen_work_item_ends", lambda: work_item.enable_places(False)),
        ]
        self.hooks[0].silent = True

    def on_stop(self, event: gdb.StopEvent) -> None:
        if kernel_frame():
            pass_trap()
        hit = event.breakpoints if isinstance(event, gdb.BreakpointEvent) else []
        self.at_report = any(hook in hit for hook in self.hooks)
        found = kernel_frame()
        if self.at_report:
            print("\nStopped at the checker's report.")
        if self.at_report and found:
            gdb.execute(f"frame {found[0].level()}")
        now = describe(found[1]) if found else ""
        if now and (hit or now != self.shown or isinstance(event, gdb.SignalEvent)):
            print(f"[{now}]")
        self.shown = now


for name in PER_DIMENSION.split():
    gdb.execute(f"macro define get_{name}(d) __work_item.{name}[d]")
for name in SINGLE.split():
    gdb.execute(f"macro define get_{name}() __work_item.{name}")
KernelBreak()
work_item = WorkItem()
sources = Sources()
session = Session()
