"""audit.py WHEEL: fails unless auditwheel finds that the wheel keeps the promise of its manylinux tag."""

import re
import subprocess
import sys
from pathlib import Path


def glibc_in(text: str, pattern: str) -> tuple[int, ...] | None:
    found = re.search(pattern + r"manylinux_(\d+)_(\d+)_", text)
    return tuple(map(int, found.groups())) if found else None


def main(wheel: Path) -> int:
    report = subprocess.run(["auditwheel", "show", wheel], check=True, text=True, stdout=subprocess.PIPE).stdout
    promised, needed = glibc_in(wheel.name, "-"), glibc_in(" ".join(report.split()), 'following platform tag: "')
    if promised and needed and needed <= promised:
        print(f"auditwheel: {wheel.name} needs glibc {needed[0]}.{needed[1]}")
        return 0
    print(report)
    return 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
