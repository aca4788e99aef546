"""The terminal: results on standard output; notes, progress and errors on standard error."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
from rich import box
from rich.console import Console
from rich.text import Text
lazy from rich.live import Live
lazy from rich.table import Table

from tweetgraph.errors import TweetgraphError
from tweetgraph.redaction import redacted
from tweetgraph.session import Session
from tweetgraph.sinks.progress import every, progress_line

# Controls, marks that reorder text, and the undecodable bytes of a file name.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LOG_LINES = 5


def printable(text: str, *, keep: str = "") -> str:
    """Spell out anything that a terminal would obey."""
    return _UNSAFE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], text)


def format_value(value: object, *, grouped: bool = True) -> str:
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < 1e15
        return format_value(int(value)) if is_whole else f"{value:,.{6 if value < 1e4 else 12}g}"
    if isinstance(value, int) and not isinstance(value, bool) and grouped:
        return f"{value:,}"
    return "" if value is None else printable(str(value))


@contextmanager
def writing_out() -> Iterator[None]:
    """Output that was lost is a failure. A reader that has had enough needs no message."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TweetgraphError(f"Cannot write to standard output: {error.strerror}.") from None


def write_out(data: bytes) -> None:
    with writing_out():
        sys.stdout.buffer.write(data)


class Screen:
    def __init__(self, *, quiet: bool = False) -> None:
        self.quiet = quiet
        self._out = Console(highlight=False)
        self._err = Console(stderr=True, highlight=False)
        if not self._out.is_terminal:
            self._out.width = 10_000  # a pipe has no width to fold ids at

    def note(self, message: str) -> None:
        if not self.quiet:
            self.warn(message)

    def warn(self, message: str) -> None:
        """For lost rows, which are never kept quiet."""
        self._err.print(Text(printable(redacted(message), keep="\n\t"), "dim"), soft_wrap=True)

    def error(self, message: str) -> None:
        text = Text.assemble(("Error: ", "bold red"), printable(redacted(message), keep="\n\t"))
        self._err.print(text, soft_wrap=True)

    def line(self, message: str) -> None:
        if not self.quiet:
            with writing_out():
                self._out.print(Text(printable(redacted(message))), soft_wrap=True)

    def rows(self, rows: pa.Table) -> None:
        if self.quiet or not len(rows):
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in rows.schema:
            is_text = column.type == pa.large_string()
            table.add_column(column.name, justify="left" if is_text else "right", overflow="fold")
        ids = ("id", "src", "dst", "component", "community")
        for row in rows.to_pylist():
            table.add_row(*(Text(format_value(v, grouped=k not in ids)) for k, v in row.items()))
        with writing_out():
            self._out.print(table)

    def summary(self, job: str, totals: Mapping[str, object], seconds: float) -> None:
        facts = (
            f"{k.replace('_', ' ')} {format_value(v)}" for k, v in totals.items() if v is not None
        )
        self.line(f"{job} took {seconds:.1f} s. {'; '.join(facts).capitalize()}".rstrip(". ") + ".")

    @contextmanager
    def progress(self, session: Session) -> Iterator[None]:
        """A live line on a terminal, and a line every few seconds in a log."""
        state = progress_line(session)
        if self.quiet:
            yield
        elif self._err.is_terminal:
            with Live(
                console=self._err, get_renderable=lambda: Text(state(), "dim"), transient=True
            ):
                yield
        else:
            with every(_SECONDS_BETWEEN_LOG_LINES, state, self.warn):
                yield
