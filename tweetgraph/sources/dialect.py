"""How a file of delimited text is written."""

from dataclasses import dataclass
from enum import IntEnum

from tweetgraph.sources.options import SEPARATORS


class Comments(IntEnum):
    """Which of the lines that start with # or % are comments."""

    NONE = 0
    SPACED = 1
    """`# note`, but not `#tea`."""
    ALL = 2


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of spaces and tabs."""
    comments: Comments = Comments.NONE
    falls_back_to_spaces: bool = False
    """A line with no tab in a tab-separated file is split at its spaces."""
    has_bare_na: bool = False
    """All text is quoted, so NA without quotes is R's missing value."""
    has_quotes: bool = True

    def __str__(self) -> str:
        return f"{SEPARATORS.get(self.separator, repr(self.separator))}-separated"
