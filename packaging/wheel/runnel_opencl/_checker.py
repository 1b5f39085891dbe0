"""Puts this process and its children under the checker, and follows their reports."""

from __future__ import annotations

import ctypes
import json
import os
import subprocess
import tempfile
from pathlib import Path

from . import DRIVER, PREFIX

SETTLE_SECONDS = 60
# Tells pytest-xdist's workers which log the user asked for, as they inherit that of their controller.
USERS_LOG = "_RUNNEL_USERS_LOG"


def checker_environment(options: list[str]) -> dict[str, str]:
    """What `runnel check OPTIONS` gives a program. Raises ValueError with its complaint."""
    ended = subprocess.run(
        [PREFIX / "bin" / "runnel", "check", *options, "--", "/usr/bin/env", "-0"], capture_output=True
    )
    if ended.returncode:
        raise ValueError(os.fsdecode(ended.stderr).strip())
    entries = (os.fsdecode(entry).partition("=") for entry in ended.stdout.split(b"\0"))
    return {name: value for name, _, value in entries if name}


def loaded_driver() -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(str(DRIVER), os.RTLD_NOLOAD)
    except OSError:
        return None


class CheckLog:
    """A log for this process and its children alone, which is read as it grows."""

    def __init__(self) -> None:
        self.users_log = os.environ.get(USERS_LOG, os.environ.get("RUNNEL_CHECK_LOG", ""))
        self.folder = tempfile.TemporaryDirectory(prefix="runnel-pytest-")
        self.path = Path(self.folder.name, "reports").absolute()
        self.path.touch()
        self.offset = 0
        self.error_texts: dict[str, str] = {}

    def settings(self) -> dict[str, str]:
        return {"RUNNEL_CHECK_LOG": str(self.path), USERS_LOG: self.users_log}

    def close(self) -> None:
        with self.folder:
            if self.users_log:
                with open(self.users_log, "ab", buffering=0) as file:
                    file.write(self.path.read_bytes())

    def new_errors(self) -> list[str]:
        """The text of each error since the last call, once the commands that can run have ended."""
        if driver := loaded_driver():
            driver.runnel_private_settle(SETTLE_SECONDS)
        errors = {}
        for line in self.new_lines():
            try:
                entry = json.loads(line.decode(errors="replace"))
            except ValueError:
                continue  # A process was killed as it wrote.
            # A fault that happens again gets a line with only its id and a count.
            if entry.get("severity") == "error":
                self.error_texts[entry["id"]] = entry["text"].rstrip()
            if entry["id"] in self.error_texts:
                errors[entry["id"]] = self.error_texts[entry["id"]]
        return list(errors.values())

    def new_lines(self) -> list[bytes]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            whole, newline, _ = file.read().rpartition(b"\n")
        self.offset += len(whole + newline)
        return whole.splitlines()
