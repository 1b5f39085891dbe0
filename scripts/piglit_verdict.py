"""Compares a piglit results file with the list of tests that are known to be wrong themselves."""

import bz2
import json
import sys
from collections import Counter
from pathlib import Path


def outcomes(results: Path) -> dict[str, str]:
    """By name, counted as `piglit summary` does: a test with subtests stands for them, unless it crashed."""
    found: dict[str, str] = {}
    for name, test in json.loads(bz2.decompress(results.read_bytes()))["tests"].items():
        subtests = {f"{name}@{part}": result for part, result in test["subtests"].items() if part != "__type__"}
        found |= subtests
        if not subtests or test["result"] not in subtests.values():
            found[name] = test["result"]
    return found


def main(results: Path, known_failures: Path) -> int:
    known = {line for line in known_failures.read_text().splitlines() if line and not line.startswith("#")}
    found = outcomes(results)
    surprises = {
        name: result
        for name, result in found.items()
        if result not in (("fail",) if name in known else ("pass", "skip"))
    }
    for name, result in sorted(surprises.items()):
        print(f"unexpected {result}: {name}")
    counts = Counter(found.values())
    print("piglit: " + ", ".join(f"{result} {count}" for result, count in counts.most_common()), end="; ")
    print(f"{len(surprises)} unexpected")
    return 1 if surprises or not counts["pass"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
