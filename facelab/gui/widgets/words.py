"""Pieces of sentences that several panels use."""

from collections.abc import Sequence

COMPILING = "The very first time, the kernels take a moment to compile."


def first_of(problems: Sequence[str]) -> str:
    return problems[0] + f" (and {len(problems) - 1:,} more)" * (len(problems) > 1)


def counted(count: int, thing: str) -> str:
    """Such as "1 box" and "1,200 boxes"."""
    plural = "es" if thing.endswith(("x", "s")) else "s"
    return f"{count:,} {thing}{plural * (count != 1)}"
