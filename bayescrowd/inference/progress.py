"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn


@contextmanager
def progress_bar(stage: str, *, show: bool) -> Iterator[Callable[[str, float], None]]:
    """Yield a function of the stage and the share done. Logs and pipes get no bar."""
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:3], TimeElapsedColumn())
    hidden = not (show and (console.is_terminal or console.is_jupyter))
    if hidden:
        yield lambda stage, done: None
        return
    with Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(stage, total=None)
        yield lambda stage, done: bar.update(task, description=stage, total=1, completed=done)
