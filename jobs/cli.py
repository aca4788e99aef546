"""From a command's words to its jobs."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer

from tweetgraph.jobs.job import Job
from tweetgraph.jobs.options import flattened

_PANELS = {
    "Everything at once": ("report", "run"),
    "Follow graphs": (
        *("degrees", "separation", "dijkstra", "pagerank", "components", "triangles"),
        *("cores", "communities", "recommend", "stats"),
    ),
    "Tweets": ("wordcount", "median", "network"),
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"tweetgraph {version('tweetgraph')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Analyse follow graphs and tweets, on a laptop or a Spark cluster."""


@cache
def command_line(only: str | None = None) -> Any:
    """The whole command or, since building it takes time, the one job that is asked for."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    is_known = any(only in names for names in _PANELS.values())
    for panel, names in _PANELS.items():
        for name in (name for name in names if name == only or not is_known):
            command: Callable[..., object] = import_module(f"tweetgraph.jobs.{name}").command
            app.command(name, rich_help_panel=panel)(flattened(command))
    return typer.main.get_command(app)


def parse(words: Sequence[str]) -> list[Job]:
    """No jobs where the words only asked for help. Raises Typer's errors for a wrong call."""
    root = command_line(words[0] if words else None)
    parsed = root.main(list(words), prog_name="tweetgraph", standalone_mode=False)
    if parsed == 130:  # Typer's way of reporting Ctrl-C
        raise KeyboardInterrupt
    return parsed if isinstance(parsed, list) else [parsed] if isinstance(parsed, Job) else []
