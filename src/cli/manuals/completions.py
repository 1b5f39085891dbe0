"""Writes a program's completion script for each shell."""

import re
from shlex import quote

from help_page import Option, Page


def bash_case(page: Page) -> list[str]:
    def offer(option: Option) -> str:
        if option.choices:
            return f"words={quote(' '.join(option.choices))}"
        return "kind=-d" if option.takes_folder else "kind=-f" if option.takes_file else ":"

    values = {option.name: offer(option) for option in page.options if option.needs_value}
    names = [option.name for option in page.options] + ["--"] * page.runs_program
    arguments = " ".join([command.words[-1] for command in page.commands] or page.choices)
    otherwise = "kind=-f" if page.takes_files else f"words={quote(arguments or ' '.join(names))}"
    return [
        "    case $previous in",
        *(f"    {name}) {action} ;;" for name, action in values.items()),
        f"    *) if [[ $current == -* ]]; then words={quote(' '.join(names))}; else {otherwise}; fi ;;",
        "    esac ;;",
    ]


BASH = """\
_@NAME@() {
  local current=$2 previous=$3 command= words= kind= i
  # Bash takes --name=value apart.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
      return
    fi
    command=-- && break
  done
  case $command in
  --) if ((i + 1 == COMP_CWORD)); then kind=-c; else kind=-f; fi ;;
@CASES@
  esac
  if [[ $kind ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "$kind" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}
complete -F _@NAME@ @NAME@
"""


def bash(page: Page) -> str:
    cases = [line for command in page.commands for line in [f"  {command.words[-1]})", *bash_case(command)]]
    return BASH.replace("@NAME@", page.words[0]).replace("@CASES@", "\n".join([*cases, "  *)", *bash_case(page)]))


def zsh_arguments(page: Page) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([][:\\])", r"\\\1", text)

    def describe(option: Option) -> str:
        equals = "=" if option.value and option.name.startswith("--") else ""
        text = f"*{option.name}{equals}[{escaped(option.meaning)}]"
        action = "_files -/" if option.takes_folder else "_files" if option.takes_file else " "
        action = f"({' '.join(option.choices)})" if option.choices else action
        return f"{text}{':' if option.needs_value else '::'}{escaped(option.value)}:{action}" if option.value else text

    specifications = [describe(option) for option in page.options]
    if page.commands:
        names = " ".join(f'{command.words[-1]}\\:"{command.summary}"' for command in page.commands)
        specifications.append(f"1:command:(({names}))")
    if page.choices:
        specifications.append(f"1:argument:({' '.join(page.choices)})")
    if page.takes_files:
        specifications.append("*:file:_files")
    return " \\\n      ".join(["_arguments", *map(quote, specifications)])


ZSH = """\
#compdef @NAME@
_@NAME@() {
  local divider=${words[(i)--]} command=
  if ((divider < CURRENT)); then
    shift divider words
    ((CURRENT -= divider))
    _normal
    return
  fi
  ((CURRENT > 2)) && command=$words[2]
  case $command in
@CASES@
  esac
}
# From a folder of $fpath this file is the function's body. Otherwise it has been sourced.
if [[ $funcstack[1] == _@NAME@ ]]; then _@NAME@ "$@"; else compdef _@NAME@ @NAME@; fi
"""


def zsh(page: Page) -> str:
    cases = [f"  {c.words[-1]})\n    shift words\n    ((CURRENT--))\n    {zsh_arguments(c)} ;;" for c in page.commands]
    cases.append(f"  *)\n    {zsh_arguments(page)} ;;")
    return ZSH.replace("@NAME@", page.words[0]).replace("@CASES@", "\n".join(cases))


def fish_lines(page: Page, condition: str) -> list[str]:
    start = f"complete -c {page.words[0]} -n {quote(condition)}"
    lines = [] if page.takes_files else [f"{start} -f"]
    for option in page.options:
        bare = option.name.lstrip("-")
        words = [start, "-l" if option.name.startswith("--") else "-s" if len(bare) == 1 else "-o", bare]
        if option.choices or option.takes_folder:
            words += ["-x -a", quote(" ".join(option.choices) or "(__fish_complete_directories)")]
        elif option.needs_value:
            words.append("-r -F" if option.takes_file else "-x")
        lines.append(" ".join([*words, "-d", quote(option.meaning)]))
    lines += [f"{start} -a {command.words[-1]} -d {quote(command.summary)}" for command in page.commands]
    return lines + [f"{start} -a {quote(' '.join(page.choices))}"] * bool(page.choices)


FISH = """\
function __@NAME@_is_at
    set -l words (commandline -opc)
    not contains -- -- $words; and test "$words[2]" = "$argv[1]"
end
function __@NAME@_complete_program
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete --do-complete=(string join -- ' ' (string escape -- $words) (commandline -ct))
end
complete -c @NAME@ -n 'contains -- -- (commandline -opc)' -f -a '(__@NAME@_complete_program)'
"""


def fish(page: Page) -> str:
    name = page.words[0]
    if not page.commands:
        return "\n".join(fish_lines(page, "true")) + "\n"
    lines = fish_lines(page, f"__{name}_is_at")
    lines += [line for command in page.commands for line in fish_lines(command, f"__{name}_is_at {command.words[-1]}")]
    return FISH.replace("@NAME@", name) + "\n".join(lines) + "\n"
