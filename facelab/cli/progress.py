"""Results on standard output; the progress bar and messages apart, so that results can be piped."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def answer(text: str, end: str = "\n") -> None:
    """In UTF-8 like our files, since a system's own encoding may not hold every file's name."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    print(text, end=end)


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float], None]]:
    """Yield `show(activity, done, total)`. Without a terminal there is no bar."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda text, done, total: bar.update(
            task, description=text, completed=done, total=total
        )
