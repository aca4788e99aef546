"""How tasks are to parse one input, once its format is known."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import pyarrow as pa

from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columnar import Stored

CHUNK_BYTES = 16 << 20


@dataclass(frozen=True)
class Start:
    """Where the data begins, below any title and header."""

    offset: int = 0
    line: int = 0
    left_out: Mapping[str, int] = field(default_factory=dict)
    """The titles and comments above it."""
    is_resumed: bool = False
    """The lines above were read by an earlier run, and are counted only to report a fault."""


@dataclass(frozen=True)
class Document:
    """A file that its parser needs all at once."""

    limit: int
    advice: str


@dataclass(frozen=True, kw_only=True)
class Layout(ABC):
    """Small files whose layouts are equal are parsed as one, so estimates do not compare."""

    description: str
    start: Start = field(default=Start(), compare=False)
    multiline_separator: str | None = field(default=None, compare=False)
    """The separator of a table whose quoted cells may span lines, by which rows are found."""
    document: Document | None = None
    stored: Stored | None = None
    keeps_text: bool = False
    """Its ids are a DataFrame's text, and stay as they are so that a result joins back to it."""

    chunk_bytes: ClassVar[int] = CHUNK_BYTES
    """More where a chunk costs more to set up, and little of it is kept."""
    thread_bytes: ClassVar[float] = math.inf
    """Where a chunk costs so little that threads do better with one that stays in the cache."""

    @property
    def unit(self) -> str:
        """What a fault's number counts."""
        return "row" if self.stored else "line"

    @property
    def can_share_a_chunk(self) -> bool:
        """Not if the parser needs a file to itself, or the driver each file's number of rows."""
        return not self.document

    @property
    def suits_similar_files(self) -> bool:
        """Whether a file with a like first line may be given it, without detection."""
        return self.can_share_a_chunk and not self.stored

    @abstractmethod
    def parse(self, chunk: Chunk) -> pa.Table:
        """Return the good rows, and note the others on the chunk."""
