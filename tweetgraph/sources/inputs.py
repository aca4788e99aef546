"""One file of the input, wherever it is, and how its name and encoding are understood."""

import codecs
import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

lazy from pyspark import SparkFiles

from tweetgraph.errors import UsageError
from tweetgraph.session import Session
lazy from tweetgraph.spark.hadoop import HadoopPath

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
_ROTATION = re.compile(r"[.-]\d[\d_-]{0,19}$")  # as in posts.csv.1
_USUAL_PACKING = 5


@dataclass(frozen=True)
class InputFile:
    name: str
    """As the user would write it."""
    size: int
    encoding: str
    path: str | None
    """Where it is on this machine; None for a URI that has not been fetched."""
    is_copy: bool = False
    """The path is in the driver's scratch space, which a cluster's executors cannot see."""
    partition: tuple[tuple[str, str | None], ...] = ()
    """The columns that its folders give, such as day=2024-03-01."""
    place_of: Callable[[int], str] | None = None
    """Where each line came from, if the file is of our own making."""

    @cached_property
    def _suffixes(self) -> tuple[str, str | None]:
        # pathlib would take most of the time that a tiny file needs.
        stem, suffix = os.path.splitext(self.name.lower())  # noqa: PTH122
        compression = _COMPRESSIONS.get(suffix)
        name = _ROTATION.sub("", stem if compression else stem + suffix)
        return os.path.splitext(name)[1], compression  # noqa: PTH122

    @property
    def compression(self) -> str | None:
        return self._suffixes[1]

    @property
    def suffix(self) -> str:
        return self._suffixes[0]

    @property
    def is_plain(self) -> bool:
        """Its bytes on disk are the bytes that the parser wants, so it can be read in ranges."""
        return not self.compression and self.encoding == "utf-8"

    @property
    def likely_size(self) -> int:
        """Unpacked. It is only a guess, so reading checks it."""
        is_packed = self.compression or self.suffix in (".parquet", ".orc")
        return self.size * (_USUAL_PACKING if is_packed else 1)

    def open(self, session: Session | None = None) -> BinaryIO:
        if self.path is None:
            assert session is not None
            return HadoopPath(session.spark, self.name).open()
        if self.is_copy and not Path(self.path).exists():
            return Path(SparkFiles.get(Path(self.path).name)).open("rb")
        return open(self.path, "rb")  # noqa: PTH123

    def fetched(self, session: Session) -> InputFile:
        if self.path is not None:
            return self
        copy = scratch_file(session)
        HadoopPath(session.spark, self.name).download(copy)
        return replace(self, path=str(copy), is_copy=True)


def is_uri(name: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", name)) and not name.startswith("file:")


def is_topic(name: str) -> bool:
    return name.startswith("kafka://")


def local_path(name: str) -> Path:
    return Path(unquote(urlsplit(name).path) if name.startswith("file:/") else name).expanduser()


def encoding_named(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        raise UsageError(f"--encoding {encoding} is not a text encoding.") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def scratch_file(session: Session) -> Path:
    descriptor, path = tempfile.mkstemp(prefix="input-", dir=session.scratch)
    os.close(descriptor)
    return Path(path)
