"""tidy.py BUILD [PATH...]: runs clang-tidy on a build's C++ files, or on those under the paths.

One with code for AArch64 is checked for that too. Files that passed before with the same inputs are skipped.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "runnel-tidy")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def included_files(build: Path) -> dict[Path, list[Path]]:
    """Maps each source file to all that the compiler read for it, as Ninja recorded."""
    records = (
        record.strip().splitlines()[1:] for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n")
    )
    lists = ([real_path(build / line.strip()) for line in record] for record in records)
    return {source: files for files in lists for source in files if source.suffix == ".cpp"}


@functools.cache
def real_path(path: Path) -> Path:
    return path.resolve()


@functools.cache
def content_hash(path: Path) -> str:
    # A precompiled header and the file that names its parts differ between checkouts; the parts are hashed.
    return "" if "cmake_pch" in path.name else hashlib.sha256(path.read_bytes()).hexdigest()


def flags_for_arm(command: str) -> list[str]:
    """Those of a compile for x86, less its precompiled header."""
    kept = [word for word in shlex.split(command) if word.startswith(("-I", "-D", "-W", "-std="))]
    return ["--target=aarch64-linux-gnu", *kept]


def passes(build: Path, source: Path, command: str, inputs: list[str]) -> bool:
    """With no inputs, as for a file that is not built by default, an earlier pass does not count."""
    record = PASSED / hashlib.sha256("\n".join(inputs).encode()).hexdigest()
    if inputs and record.exists():
        return True
    commands: list[list[str | Path]] = [[TIDY, "--quiet", "-p", build, source]]
    if "__aarch64__" in source.read_text():
        commands.append([TIDY, "--quiet", source, "--", *flags_for_arm(command)])
    for words in commands:
        done = subprocess.run(words, text=True, capture_output=True, check=False)
        if done.returncode:
            print(done.stdout + done.stderr, flush=True)
            return False
    record.touch()
    return True


def main(build: Path, places: list[Path]) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    included = included_files(build)
    version = output_of(TIDY, "--version")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = {}
        for entry in json.loads((build / "compile_commands.json").read_text()):
            source = real_path(Path(entry["file"]))
            if source.suffix != ".cpp" or source.is_relative_to(build) or source in results:
                continue
            if places and not any(map(source.is_relative_to, places)):
                continue
            rules = [folder / ".clang-tidy" for folder in source.parents if (folder / ".clang-tidy").exists()]
            contents = [content_hash(path) for path in rules + included.get(source, [])]
            inputs = [version, entry["command"].replace(str(ROOT), ""), *contents]
            results[source] = pool.submit(passes, build, source, entry["command"], inputs if source in included else [])
    failed = sum(not result.result() for result in results.values())
    print(f"clang-tidy found faults in {failed} of {len(results)} files")
    return 1 if failed or not results else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), [Path(place).resolve() for place in sys.argv[2:]]))
