"""Turn the files, folders, globs, URIs and `-` that a user names into a list of files."""

import glob
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote

from tweetgraph.errors import InputError
from tweetgraph.session import Session
from tweetgraph.sources.inputs import InputFile, encoding_named, is_uri, local_path, scratch_file
from tweetgraph.sources.table_folders import TableFolders
lazy from tweetgraph.spark.hadoop import HadoopPath

STANDARD_INPUT = "standard input"
OUR_FOLDER = re.compile(r"\.tweetgraph-(?:(\d+)-parts|manifest\.json)")
"""Names a folder that tweetgraph wrote."""
# What Spark, Hadoop and tweetgraph write beside every output, which is not worth a word.
_MARKER = re.compile(
    rf"(^|/)(\..*\.crc|_SUCCESS|{OUR_FOLDER.pattern}|_(common_)?metadata"
    r"|_(started|committed)_[^/]*)$|(^|/)(_delta_log|_spark_metadata)/"
)
_HIDDEN = re.compile(r"(^|/)(\.[^/]*|~\$[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(/|$)")
_UNFINISHED = re.compile(r"(^|/)_temporary/|\.(_COPYING_|part|tmp|crdownload)$")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


@dataclass(frozen=True)
class Listing:
    files: list[InputFile]
    """In name order, each once however many ways lead to it."""
    passed_over: list[str]


class Entry(NamedTuple):
    name: str
    below: str
    """The part of its path that the user did not write."""
    size: int | None
    """None for what is no file, such as a link that leads nowhere."""
    identity: object
    """The same for every name of one file."""


def find_files(
    session: Session,
    names: Sequence[str],
    encoding: str = "utf-8",
    pipes: dict[str, InputFile] | None = None,
) -> Listing:
    """`pipes` keeps the copy of each pipe for later calls, since it can be read only once."""
    pipes = {} if pipes is None else pipes
    encoding, names = encoding_named(encoding), list(dict.fromkeys(names))
    found: dict[object, InputFile] = {}
    passed_over: dict[str, None] = {}
    tables = TableFolders(session)
    for name in names:
        if name == "-" or _is_pipe(name):
            pipes[name] = pipes.get(name) or _spooled(session, name, encoding)
            found[name] = replace(pipes[name], encoding=encoding)
            continue
        entries = sorted(entries_of(session, name))
        is_named_alone = len(names) == 1 and [entry.below for entry in entries] == [""]
        tables.refuse_other_formats(name, [entry.name for entry in entries])
        for entry in entries:
            if not is_named_alone and _MARKER.search(entry.name):
                tables.note_marker(entry.name)
            elif not is_named_alone and not is_data(entry, is_folder=len(names) == 1):
                passed_over[entry.name] = None
            elif entry.size is None:
                raise InputError(f"{entry.name} is not a file, or is a link that leads nowhere.")
            elif is_named_alone or tables.admits(entry.name, entry.below):
                found.setdefault(entry.identity, input_file(entry, encoding))
            else:
                passed_over[entry.name] = None
        if not entries:
            raise InputError(f"{name}: there is no such file, or no file in it.")
    files = tables.as_logged(list(found.values()), encoding)
    if passed_over:
        session.say(passed_over_message(list(passed_over)))
    if names and not files:
        raise InputError(f"{names[0]}: there is no finished file in it.")
    return Listing(sorted(files, key=lambda file: file.name), list(passed_over))


def passed_over_message(names: list[str]) -> str:
    files = "1 hidden, unfinished or outdated file:"
    if len(names) > 1:
        files = f"{len(names):,} hidden, unfinished or outdated files, such as"
    return f"Passed over {files} {names[0]}."


def is_marker(entry: Entry) -> bool:
    return bool(_MARKER.search(entry.below))


def is_data(entry: Entry, *, is_folder: bool = True) -> bool:
    """A shell expands a glob before we see it, so among several inputs whole names are judged."""
    judged = entry.below if is_folder and entry.below else entry.name
    return not (_HIDDEN.search(entry.below) or _UNFINISHED.search(judged))


def input_file(entry: Entry, encoding: str) -> InputFile:
    path = None if is_uri(entry.name) else os.path.join(os.getcwd(), entry.name)  # noqa: PTH109, PTH118
    return InputFile(entry.name, entry.size or 0, encoding, path, False, _partition(entry.name))


def _partition(name: str) -> tuple[tuple[str, str | None], ...]:
    """From the key=value folders that lead straight to the file."""
    pairs: dict[str, str | None] = {}
    for folder in reversed(name.split("/")[:-1]):
        key, equals, value = map(unquote, folder.partition("="))
        if not (key and equals):
            break
        pairs.setdefault(key, None if value == _HIVE_NULL else value)
    return tuple(reversed(pairs.items()))


def entries_of(session: Session, name: str) -> Iterator[Entry]:
    if is_uri(name):
        for uri, below, size in HadoopPath(session.spark, name).files():
            yield Entry(uri, below, size, uri)
    elif os.path.lexists(path := local_path(name)):
        yield from entries_below(path) if path.is_dir() else [_entry(str(path), "")]
    else:
        for match in map(Path, glob.glob(str(path), recursive=True)):  # noqa: PTH207
            matched = "/".join(match.parts[_literal_depth(path) :])
            entries = entries_below(match) if match.is_dir() else [_entry(str(match), "")]
            yield from (e._replace(below=f"{matched}/{e.below}".rstrip("/")) for e in entries)


def _literal_depth(pattern: Path) -> int:
    return next((at for at, part in enumerate(pattern.parts) if glob.has_magic(part)), 0)


def entries_below(folder: Path) -> Iterator[Entry]:
    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):  # else it was renamed during the walk
            raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        folders.sort()
        if os.path.realpath(parent) in seen:  # a link that leads in a circle
            folders.clear()
            continue
        seen.add(os.path.realpath(parent))
        whole, below = (_as_prefix(p) for p in (Path(parent), Path(parent).relative_to(folder)))
        yield from (_entry(whole + name, below + name) for name in names)


def _as_prefix(folder: Path) -> str:
    return str(folder / "x")[:-1]


def _entry(name: str, below: str) -> Entry:
    try:
        status = os.stat(name)  # noqa: PTH116
    except OSError as error:
        if isinstance(error, PermissionError):
            raise
        return Entry(name, below, None, name)
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    # Some mounted stores give every file the number 0.
    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(name)
    return Entry(name, below, size, identity)


def _is_pipe(name: str) -> bool:
    """Such as <(zcat follows.gz)."""
    if is_uri(name):
        return False
    path = local_path(name)
    return not path.is_file() and path.exists() and not path.is_dir()


def _spooled(session: Session, name: str, encoding: str) -> InputFile:
    def copied(stream: BinaryIO) -> InputFile:
        copy = scratch_file(session)
        with copy.open("wb") as file:
            shutil.copyfileobj(stream, file)
        return InputFile(name, copy.stat().st_size, encoding, str(copy), is_copy=True)

    if name != "-":
        with local_path(name).open("rb") as pipe:
            return copied(pipe)
    return replace(copied(standard_input()), name=STANDARD_INPUT)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("Standard input is closed, so there is nothing to read at -.")
    return sys.stdin.buffer
