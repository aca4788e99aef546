"""Where a result goes, as the user asks. tweetgraph.sinks writes it."""

from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Annotated, ClassVar

from tweetgraph.errors import UsageError
from tweetgraph.options import Option, Options, Writing
from tweetgraph.settings import Settings

FILE_FORMATS = (".tsv", ".csv", ".jsonl", ".txt")
FOLDER_FORMATS = (".parquet", "")
GRAPH_FORMATS = (".gexf", ".graphml")
TABLE = "table:"
MAX_SHARDS = 100_000


@dataclass(frozen=True, kw_only=True)
class Output(Options):
    output: Annotated[
        str | None,
        Writing(".tsv, .csv, .jsonl, .txt, .parquet, a folder or table:X.", "PATH", is_path=True),
    ] = None
    overwrite: Annotated[bool, Writing("Replace an earlier output.")] = False
    top: Annotated[int | None, Writing("Rows on screen (10). Files get all.")] = None
    formats: ClassVar[tuple[str, ...]] = (*FILE_FORMATS, *FOLDER_FORMATS, TABLE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.top or 0) < 0:
            raise UsageError(f"--top starts at 0, not {self.top}.")
        if str(self.output).startswith(("sql:", "kafka://")):
            raise UsageError(f"Cannot write {self.output}: it can only be an input.")
        if self.output is not None:
            self.require_format(self.formats)

    @property
    def suffix(self) -> str:
        name = self.output or ""
        return TABLE if name.startswith(TABLE) else PurePath(name).suffix.lower()

    def require_format(self, formats: tuple[str, ...]) -> None:
        if self.suffix not in formats or self.output in ("", "-"):
            known = ", ".join(each or "nothing (a folder)" for each in formats if each != TABLE)
            raise UsageError(f"Cannot write {self.output!r}: its name must end in one of {known}.")

    def shard_count(self, settings: Settings) -> int | None:
        return None


@dataclass(frozen=True, kw_only=True)
class ShardedOutput(Output):
    shards: Annotated[int | None, Option("Write this many files, A to Z, in a folder.")] = None

    def shard_count(self, settings: Settings) -> int | None:
        is_folder, count = self.output and self.suffix in FOLDER_FORMATS, self.shards
        if count is not None and not is_folder:
            raise UsageError("--shards writes several files, so it needs -o FOLDER.")
        if count is None and is_folder:
            count = settings.amount("spark.tweetgraph.shards")
        if count is not None and not 1 <= count <= MAX_SHARDS:
            raise UsageError(f"--shards is from 1 to {MAX_SHARDS:,}, not {count}.")
        return count


@dataclass(frozen=True, kw_only=True)
class StreamedOutput(Output):
    follow: Annotated[bool, Option("Extend the output as posts arrive.")] = False
    once: Annotated[bool, Option("Take what has arrived, and stop.")] = False
    checkpoint: Annotated[str | None, Option("The stream's state.", "DIR", is_path=True)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.follow or self.once):
            if self.checkpoint:
                raise UsageError("--checkpoint is for --follow and --once.")
        elif self.checkpoint and self.output:
            self.require_format(FILE_FORMATS)
        else:
            raise UsageError("A stream needs --checkpoint DIR and -o FILE.")


@dataclass(frozen=True, kw_only=True)
class GraphOutput(Output):
    output: Annotated[
        str | None, Writing(".gexf or .graphml for the graph, or any table.", "PATH", is_path=True)
    ] = None
    formats = (*GRAPH_FORMATS, *Output.formats)


@dataclass(frozen=True, kw_only=True)
class PageOutput(Output):
    output: Annotated[str, Writing("The page.", "PATH", is_path=True)] = field(
        default="report.html", kw_only=False
    )
    top: Annotated[int | None, Writing("The length of its rankings (10), up to 50.")] = None
    formats = (".html",)
