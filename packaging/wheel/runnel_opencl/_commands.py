"""The commands that pip puts on the PATH. Each becomes the native program of its name."""

import ctypes
import os
import signal
import sys
from typing import NoReturn

from . import DRIVER, PREFIX


def become(name: str) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = str(PREFIX / "bin" / name)
    try:
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"{name}: cannot run {program}: {error.strerror}")


def lend_loader() -> None:
    """Lets the user's program start on a system that has no ICD loader."""
    try:
        ctypes.CDLL("libOpenCL.so.1")
    except OSError:
        folders = [os.environ.get("LD_LIBRARY_PATH"), str(PREFIX / "lib" / "runnel")]
        os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, folders))


def runnel() -> NoReturn:
    if "--" in sys.argv and sys.argv[1] in ("run", "check", "debug", "record"):
        lend_loader()
    become("runnel")


def brcc() -> NoReturn:
    become("brcc")


def path_tracer() -> NoReturn:
    os.environ.setdefault("OCL_ICD_VENDORS", str(DRIVER))
    become("runnel-path-tracer")
