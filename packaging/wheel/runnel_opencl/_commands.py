"""The commands that pip puts on the PATH. Each becomes the native program of its name."""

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


def runnel() -> NoReturn:
    become("runnel")


def brcc() -> NoReturn:
    become("brcc")


def path_tracer() -> NoReturn:
    os.environ.setdefault("OCL_ICD_VENDORS", str(DRIVER))
    become("runnel-path-tracer")
