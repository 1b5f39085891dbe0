"""make_manuals.py PROGRAM SHARE VERSION: makes a program's man pages and completion scripts from its `--help`."""

import sys
from pathlib import Path

import completions
from help_page import read_page
from man_page import man_page, name_of


def main(program: str, share: str, version: str) -> None:
    name = Path(program).name
    page = read_page(program, [name])
    related = [*map(name_of, page.commands), "brcc" if page.commands else "runnel"]
    files = {f"man/man1/{name_of(command)}.1": man_page(command, version, [name]) for command in page.commands} | {
        f"bash-completion/completions/{name}": completions.bash(page),
        f"zsh/site-functions/_{name}": completions.zsh(page),
        f"fish/vendor_completions.d/{name}.fish": completions.fish(page),
        f"man/man1/{name}.1": man_page(page, version, related),
    }
    for place, text in files.items():
        path = Path(share, place)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
