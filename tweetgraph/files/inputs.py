"""Turn the files, folders, globs, URIs and `-` that a user names into a list of files."""

import codecs
import glob
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from tweetgraph.errors import InputError, UsageError
from tweetgraph.session import Session

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
# What Spark, Hadoop and desktops leave in a folder beside its data.
_LITTER = re.compile(
    r"\..*|~\$.*|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_.*"
    r"|__MACOSX|Thumbs\.db|desktop\.ini"
)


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

    @property
    def compression(self) -> str | None:
        return _COMPRESSIONS.get(PurePath(self.name).suffix.lower())

    @property
    def suffix(self) -> str:
        name = PurePath(self.name.lower())
        return (name.with_suffix("") if self.compression else name).suffix

    @property
    def is_plain(self) -> bool:
        """Its bytes on disk are the bytes that the parser wants, so it can be read in ranges."""
        return not self.compression and self.encoding == "utf-8"

    @property
    def likely_size(self) -> int:
        return self.size * (5 if self.compression or self.suffix == ".parquet" else 1)

    def open(self, session: Session | None = None) -> BinaryIO:
        if self.path is None:
            from tweetgraph.spark.hadoop import HadoopPath

            assert session is not None
            return HadoopPath(session.spark, self.name).open()
        if self.is_copy and not Path(self.path).exists():
            from pyspark import SparkFiles

            return Path(SparkFiles.get(Path(self.path).name)).open("rb")
        return Path(self.path).open("rb")

    def fetched(self, session: Session) -> "InputFile":
        if self.path is not None:
            return self
        from tweetgraph.spark.hadoop import HadoopPath

        copy = _scratch_file(session)
        HadoopPath(session.spark, self.name).download(copy)
        return replace(self, path=str(copy), is_copy=True)


def is_uri(name: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+:/", name)) and not name.startswith("file:")


def local_path(name: str) -> Path:
    return Path(unquote(urlsplit(name).path) if name.startswith("file:/") else name).expanduser()


def encoding_named(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise UsageError(f"--encoding {encoding} is not a text encoding.") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def find_files(session: Session, names: Sequence[str], encoding: str = "utf-8") -> list[InputFile]:
    """The files in name order, each once however many times it was named."""
    encoding = encoding_named(encoding)
    found: dict[str, InputFile] = {}
    passed_over = []
    for name in dict.fromkeys(names):
        has_data = False
        for file, below in _candidates(session, name, encoding):
            if is_litter(below):
                passed_over.append(file.name)
            else:
                has_data = True
                found.setdefault(os.path.realpath(file.path) if file.path else file.name, file)
        if not has_data:
            raise InputError(f"{name}: there is no such file, or no file in it.")
    # The checksums and markers beside Spark's own output are not worth a word.
    if notable := [n for n in passed_over if not re.search(r"(\.crc|_SUCCESS|manifest.json)$", n)]:
        session.say(f"Passed over {len(notable)} hidden or system files, such as {notable[0]}.")
    return sorted(found.values(), key=lambda file: file.name)


def is_litter(below: str) -> bool:
    return any(_LITTER.fullmatch(part) for part in PurePath(below).parts)


def _candidates(session: Session, name: str, encoding: str) -> Iterator[tuple[InputFile, str]]:
    """Each file, with the part of its path that the user did not write."""
    if is_uri(name):
        from tweetgraph.spark.hadoop import HadoopPath

        for uri, below, size in HadoopPath(session.spark, name).files():
            yield InputFile(uri, size, encoding, None), below
        return
    if name == "-":
        yield _spooled(session, "standard input", sys.stdin.buffer, encoding), ""
        return
    path = local_path(name)
    is_glob = not path.exists()
    for match in map(Path, glob.glob(str(path), recursive=True)) if is_glob else [path]:  # noqa: PTH207
        if match.is_dir():
            for file in files_below(match):
                below = str(file.relative_to(match))
                yield local_file(file, encoding), below
        elif match.is_file():
            yield local_file(match, encoding), match.name if is_glob else ""
        else:  # a pipe, such as <(zcat follows.gz)
            with match.open("rb") as pipe:
                yield _spooled(session, name, pipe, encoding), ""


def files_below(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if os.path.realpath(parent) in seen:  # a link that leads in a circle
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        yield from (Path(parent, name) for name in names)


def local_file(path: Path, encoding: str) -> InputFile:
    return InputFile(str(path), path.stat().st_size, encoding, str(path.absolute()))


def _spooled(session: Session, name: str, stream: BinaryIO, encoding: str) -> InputFile:
    copy = _scratch_file(session)
    with copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return InputFile(name, copy.stat().st_size, encoding, str(copy), is_copy=True)


def _scratch_file(session: Session) -> Path:
    descriptor, path = tempfile.mkstemp(prefix="input-", dir=session.scratch)
    os.close(descriptor)
    return Path(path)
