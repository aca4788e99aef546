"""What a stream remembers between runs. docs/streaming.md gives the format."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tweetgraph.errors import InputError
from tweetgraph.scratch import sync
from tweetgraph.text.repeats import Prints

FORMAT_VERSION = 3
STATE_FILE, POSTS_FILE = "state.json", "posts.bin"
_PRINT = np.dtype("<i8")
_ENDS = 1 << 16


@dataclass(frozen=True)
class Seen:
    """The first `size` bytes of a file, known by their two ends."""

    size: int = 0
    digest: str = hashlib.sha256().hexdigest()

    @classmethod
    def of(cls, path: Path, size: int) -> Seen:
        with path.open("rb") as file:
            ends = file.read(min(size, _ENDS))
            file.seek(max(0, size - _ENDS))
            ends += file.read(min(size, _ENDS))
        return cls(size, hashlib.sha256(ends).hexdigest())

    def is_start_of(self, path: Path) -> bool:
        return path.stat().st_size >= self.size and Seen.of(path, self.size) == self


@dataclass
class State:
    output_path: str
    """From the checkpoint's folder."""
    output: Seen = Seen()
    tweets_by_count: dict[int, int] = field(default_factory=dict)
    files: dict[str, Seen] = field(default_factory=dict)
    """By their paths below the followed folder, so that the folder may move."""
    posts: int | None = 0
    """How many of the prints in POSTS_FILE are final. None in format 1, which kept none."""
    source: str = "folder"
    """Or "frame", or "kafka:" and the topic. Formats 1 and 2 were only for folders."""
    batches: int = 0
    """How many of a frame's micro-batches are done."""
    offsets: dict[int, int] = field(default_factory=dict)
    """The next to be counted in each of a topic's partitions."""
    step_ends: dict[int, int] = field(default_factory=dict)
    """Where the step in hand ends in each, if there is one."""

    def read_posts(self, folder: Path) -> Prints:
        path, count = folder / POSTS_FILE, 2 * (self.posts or 0)
        values = (
            np.fromfile(path, _PRINT, count) if count and path.exists() else np.zeros(0, _PRINT)
        )
        if len(values) < count:
            raise InputError(f"{path} is missing or cut short, so the checkpoint is damaged.")
        return Prints.of(Prints(values[::2], values[1::2]))

    def append_posts(self, folder: Path, prints: Prints) -> int:
        """Their number with these, which are final once a state that holds it is saved."""
        if len(prints.first):
            with (folder / POSTS_FILE).open("ab") as file:
                file.truncate(2 * _PRINT.itemsize * (self.posts or 0))
                file.write(np.column_stack(prints).astype(_PRINT).tobytes())
            sync(folder / POSTS_FILE)
        return (self.posts or 0) + len(prints.first)

    def save(self, folder: Path) -> None:
        draft = folder / f"{STATE_FILE}.new"
        draft.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}))
        sync(draft)
        draft.replace(folder / STATE_FILE)
        sync(folder)

    @classmethod
    def load(cls, folder: Path) -> State | None:
        path = folder / STATE_FILE
        if not path.exists():
            return None
        try:
            stored: dict[str, Any] = json.loads(path.read_text())
            if stored["format"] not in range(1, FORMAT_VERSION + 1):
                raise InputError(
                    f"{path} has format {stored['format']}, and this tweetgraph reads up to "
                    f"{FORMAT_VERSION}. Upgrade tweetgraph."
                )
            return cls(
                stored["output_path"],
                Seen(**stored["output"]),
                _numbered(stored["tweets_by_count"]),
                {name: Seen(**seen) for name, seen in stored["files"].items()},
                None if stored["format"] == 1 else int(stored["posts"]),
                stored.get("source", "folder"),
                int(stored.get("batches", 0)),
                _numbered(stored.get("offsets", {})),
                _numbered(stored.get("step_ends", {})),
            )
        except ValueError, LookupError, TypeError, AttributeError:
            raise InputError(f"{path} is damaged, or is not a tweetgraph checkpoint.") from None


def _numbered(stored: dict[str, int]) -> dict[int, int]:
    return {int(key): int(value) for key, value in stored.items()}
