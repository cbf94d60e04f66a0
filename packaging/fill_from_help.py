#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Fills in the man page or the bash completion from the command's --help, so that neither can fall behind.

usage: fill_from_help.py TEMPLATE HALFWAVE
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Entry:
    """An option, a positional argument or a subcommand."""

    names: list[str]
    value: str  # empty for a flag
    default: str
    text: str

    def choices(self) -> list[str]:
        return self.text.partition("One of: ")[2].replace(",", "").split()


@dataclass
class Help:
    usage: str
    sections: dict[str, list[Entry]]


def parse_entry(block: str) -> Entry:
    term, text = re.split(r"\s{2,}", block.strip(), maxsplit=1)
    names, _, value = re.sub(r" (REQUIRED|\.\.\.)", "", term).partition(" ")
    # A value such as ID=VALUE has no default.
    name, default = re.split(r"=(?![A-Z]{2})", value, maxsplit=1) if re.search(r"=(?![A-Z]{2})", value) else (value, "")
    return Entry(names.split(","), name, default, " ".join(text.split()))


def read_help(*command: str) -> Help:
    text = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True).stdout
    sections = {
        title: [parse_entry(block) for block in re.split(r"\n(?=  \S)", body)]
        for title, body in re.findall(r"^(\w+):\n((?: .*\n)+)", text, re.MULTILINE)
    }
    return Help(text.partition("Usage: ")[2].splitlines()[0], sections)


def roff(text: str) -> str:
    return text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")


def manual(subcommand: Entry, page: Help) -> Iterator[str]:
    yield f".SS {roff(page.usage)}\n{roff(subcommand.text)}."
    for entry in [*page.sections.get("Positionals", []), *page.sections["Options"]]:
        if "--help" not in entry.names:
            term = ", ".join(rf"\fB{roff(name)}\fR" for name in entry.names)
            default = f" Default: {entry.default}." if entry.default else ""
            yield f".TP\n{term} \\fI{roff(entry.value)}\\fR\n\\&{roff(entry.text)}.{roff(default)}"


def completion(subcommand: Entry, page: Help) -> Iterator[str]:
    options = page.sections["Options"]
    yield f"    {subcommand.names[0]})"
    yield f"      options='{' '.join(entry.names[-1] for entry in options)}'"
    for entry in options:
        if entry.value:
            words = " ".join(entry.choices()) or entry.value
            yield "      values+=(" + " ".join(f"[{name}]='{words}'" for name in entry.names) + ")"
    yield "      ;;"


def main() -> None:
    template, halfwave = Path(sys.argv[1]).read_text(), str(Path(sys.argv[2]).absolute())
    pages = [(entry, read_help(halfwave, entry.names[0])) for entry in read_help(halfwave).sections["Subcommands"]]
    for name, text in {
        "VERSION": subprocess.check_output([halfwave, "--version"], text=True).split()[1],
        "SUBCOMMANDS": " ".join(entry.names[0] for entry, _ in pages),
        "MANUAL": "\n".join(line for page in pages for line in manual(*page)),
        "COMPLETION": "\n".join(line for page in pages for line in completion(*page)),
    }.items():
        template = template.replace(f"@{name}@", text)
    sys.stdout.write(template)


if __name__ == "__main__":
    main()
