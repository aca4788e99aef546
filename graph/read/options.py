"""What the user has said about how to read edges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from tweetgraph.errors import UsageError
from tweetgraph.options import Reading, listed
from tweetgraph.sources.dialect import Comments
from tweetgraph.sources.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class EdgeOptions(ReadOptions):
    columns: Annotated[
        str | Sequence[str | int] | None, Reading("Names, or positions from 1.", "SRC,DST[,WEIGHT]")
    ] = None
    comments: Annotated[bool | None, Reading("Whether # and % start a comment or an id.")] = None
    weighted = False  # an option only of those jobs, and those loads, that may use weights

    def __post_init__(self) -> None:
        if self.columns is not None:
            object.__setattr__(self, "columns", ",".join(map(str, listed(self.columns))))
        super().__post_init__()
        parts = self.stated_columns
        is_wellformed = len(parts) in (2, 3) and len(set(parts)) == len(parts)
        if self.columns is not None and not (is_wellformed and all(p.strip("0") for p in parts)):
            raise UsageError(
                f"--columns is SRC,DST[,WEIGHT], names or positions from 1: not {self.columns!r}."
            )

    @property
    def stated_columns(self) -> list[str]:
        return [part.strip() for text in listed(self.columns) for part in text.split(",")]

    @property
    def comment_lines(self) -> Comments:
        return Comments.NONE if self.comments is False else Comments.ALL
