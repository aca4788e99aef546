"""What the user has said about reading posts, and what a job wants of them."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Annotated

from tweetgraph.errors import UsageError, require_choice
from tweetgraph.options import Options, Reading
from tweetgraph.sources.options import ReadOptions

FORMATS = (None, "lines", "csv", "tsv", "jsonl", "json", "parquet", "orc", "xlsx")


@dataclass(frozen=True, kw_only=True)
class PostColumns(Options):
    """Those that a report's posts take too."""

    text_column: Annotated[
        str | None, Reading("The text's column: a name, a dotted path, or a position from 1.")
    ] = None
    author_column: Annotated[str | None, Reading("The same for the author.")] = None
    time_column: Annotated[str | None, Reading("The same for the time.")] = None
    time_format: Annotated[str | None, Reading("How times are written, such as %d/%m/%Y.")] = None
    since: Annotated[str | date | None, Reading("Only tweets from this time on.", "TIME")] = None
    until: Annotated[str | date | None, Reading("Only tweets before this time.", "TIME")] = None


@dataclass(frozen=True, kw_only=True)
class TweetOptions(PostColumns, ReadOptions):
    keep_duplicates: Annotated[bool, Reading("Count every copy of a repeated tweet.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("--format", self.format, FORMATS)
        since, until = self.period
        if since and until and since >= until:
            raise UsageError("--until is left out of the period, so it must come after --since.")
        if self.time_format is not None and "%" not in self.time_format:
            raise UsageError(f"--time-format is such as %d/%m/%Y, not {self.time_format!r}.")

    @property
    def period(self) -> tuple[datetime | None, datetime | None]:
        return _moment("--since", self.since), _moment("--until", self.until)

    @property
    def stated_columns(self) -> dict[str, str]:
        stated = {"text": self.text_column, "author": self.author_column, "time": self.time_column}
        return {column: name for column, name in stated.items() if name}


def _moment(option: str, given: str | date | None) -> datetime | None:
    if given is None:
        return None
    try:
        moment = datetime.fromisoformat(str(given).strip())
    except ValueError:
        raise UsageError(
            f"{option} is a date or a time, such as 2024-03-01 or 2024-03-01T18:30, not {given!r}."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Request:
    """One reading of the posts."""

    columns: tuple[str, ...] = ("text",)
    since: datetime | None = None
    until: datetime | None = None
    time_format: str | None = None
    finds_repeats: bool = False
    groups_by_time: bool = False
    is_day_first: bool | None = None
    """How to take 03/04/2024, once other rows have shown it."""

    @property
    def cuts_by_time(self) -> bool:
        """So every post must have one."""
        return bool(self.since or self.until) or self.groups_by_time

    @property
    def needed(self) -> tuple[str, ...]:
        """The columns to decode."""
        identity = ("id", "author", "time") if self.finds_repeats else ()
        period = ("time",) if self.cuts_by_time else ()
        return tuple(dict.fromkeys(("text", *self.columns, *identity, *period)))
