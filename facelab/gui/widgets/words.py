"""Pieces of sentences that several panels use."""

COMPILING = "The very first time, the kernels take a moment to compile."


def counted(count: int, thing: str) -> str:
    """Such as "1 box" and "1,200 boxes"."""
    plural = "es" if thing.endswith(("x", "s")) else "s"
    return f"{count:,} {thing}{plural * (count != 1)}"
