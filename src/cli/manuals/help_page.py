"""Reads the output of `--help`, as cli/help.cpp and brcc lay it out."""

import re
import subprocess
from dataclasses import dataclass, field


@dataclass
class Entry:
    term: str
    meaning: str


@dataclass
class Option:
    name: str
    value: str
    meaning: str

    @property
    def choices(self) -> list[str]:
        return self.value.split("|") if "|" in self.value else []

    @property
    def takes_folder(self) -> bool:
        return self.value == "DIR"

    @property
    def takes_file(self) -> bool:
        return bool(re.search("FILE|PATH|PREFIX|DEVICE", self.value))

    @property
    def needs_value(self) -> bool:
        return bool(self.value) and not self.value.startswith("[")


@dataclass
class Page:
    words: list[str]  # Such as runnel and check.
    usages: list[str]
    summary: str
    paragraphs: list[str] = field(default_factory=list)
    sections: dict[str, list[Entry]] = field(default_factory=dict)
    commands: list["Page"] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)  # For an argument that is one of a few words.

    @property
    def options(self) -> list[Option]:
        """One for each spelling. In "-o, --output FILE" both take the value."""
        found = []
        for entry in self.sections["Options"]:
            spellings = [spelling.partition(" ") for spelling in entry.term.split(", ")]
            brief = re.split(r"\. | \(default|: ", entry.meaning)[0]
            found += [Option(name, value or spellings[-1][2], brief) for name, _, value in spellings]
        return found

    @property
    def runs_program(self) -> bool:
        return any("-- PROGRAM" in usage for usage in self.usages)

    @property
    def takes_files(self) -> bool:
        return any(re.search(r"(?<!-o )(FILE|RECORDING)", usage) for usage in self.usages)


def entries_of(lines: list[str]) -> list[Entry]:
    entries: list[Entry] = []
    for line in lines:
        if line.startswith("   "):
            entries[-1].meaning = f"{entries[-1].meaning} {line.strip()}".strip()
        else:
            term, _, meaning = line.strip().partition("  ")
            entries.append(Entry(term, meaning.strip()))
    return entries


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def read_page(program: str, words: list[str]) -> Page:
    head, *blocks = (block.splitlines() for block in output_of(program, *words[1:], "--help").split("\n\n"))
    usages = [line.removeprefix("Usage:").strip() for line in head if line.startswith(("Usage:", " "))]
    page = Page(words, usages, " ".join(head[len(usages) :]))
    for lines in blocks:
        if len(lines) > 1 and lines[1].startswith("  "):
            page.sections[lines[0].removesuffix(":")] = entries_of(lines[1:])
        else:
            page.paragraphs.append(" ".join(lines))
    names = [entry.term for entry in page.sections.get("Commands", [])]
    page.commands = [read_page(program, [*words, name]) for name in names]
    for command in page.commands:
        last = command.usages[0].split()[-1]
        command.choices = names if last == "[COMMAND]" else last.split("|") if "|" in last else []
    return page
