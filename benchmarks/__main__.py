"""Rerun the benchmarks beside their peers, and print the tables of docs/benchmarks.md.

Each table there follows a comment that holds its command, which is the one list of what to run.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from facelab.files import write_text

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "benchmarks.md"
BLOCK = re.compile(r"<!-- run: (.+?) -->\n.*?<!-- end -->", re.DOTALL)


def measured(command: str) -> str:
    """In a process of its own, so that no benchmark inherits another's threads or memory."""
    module, *arguments = command.split()
    program = [sys.executable, "-X", "utf8", "-m", f"benchmarks.{module}", *arguments]
    return subprocess.check_output(program, cwd=ROOT, encoding="utf-8").strip()


def with_tables(page: str, command: str, tables: str) -> str:
    block = f"<!-- run: {command} -->\n\n{tables}\n\n<!-- end -->"
    return BLOCK.sub(lambda found: block if found[1] == command else found[0], page)


def main() -> None:
    commands = BLOCK.findall(PAGE.read_text("utf-8"))
    names = list(dict.fromkeys(command.split()[0] for command in commands))
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(names)}")
    parser.add_argument("--write", action="store_true", help="also put the tables into the page")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - {*names, *commands}:
        parser.error(f"no benchmark is called {unknown.pop()}")
    for command in commands:
        if {command, command.split()[0]} & set(arguments.names or names):
            print(f"## {command}\n", flush=True)
            tables = measured(command)
            print(tables, end="\n\n", flush=True)
            if arguments.write:
                write_text(PAGE, with_tables(PAGE.read_text("utf-8"), command, tables))


if __name__ == "__main__":
    main()
