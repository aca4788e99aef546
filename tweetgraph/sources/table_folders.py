"""Folders whose log, not their listing, says which files are the table.

Delta keeps the files of old versions until a vacuum, and a streaming sink those of batches that
failed. Reading them would count rows twice, or bring back deleted ones.
"""

import json
import re
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from posixpath import dirname
from urllib.parse import unquote

import pyarrow as pa
lazy import pyarrow.parquet as pq
lazy from deltalake import DeltaTable
lazy from deltalake.exceptions import DeltaError

from tweetgraph.errors import InputError
from tweetgraph.session import Session
from tweetgraph.sources.inputs import InputFile, is_uri, scratch_file
lazy from tweetgraph.spark.hadoop import HadoopPath

_DELTA_LOG, _SINK_LOG = "_delta_log", "_spark_metadata"
_OTHER_FORMATS = {
    "an Iceberg": r"(^|/)metadata/[^/]*\.metadata\.json(\.gz)?$",
    "a Hudi": r"(^|/)\.hoodie(/|_partition_metadata)",
    "a Paimon": r"(^|/)snapshot/snapshot-\d+$",
    "a Lance": r"(^|/)_versions/\d+\.manifest$",
    "a transactional Hive": r"(^|/)(delete_)?delta_\d{7}_\d{7}[^/]*/",
}
# With any other feature, such as deletion vectors, a file's rows are not simply the table's.
_HARMLESS_FEATURES = {"timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"}


@dataclass
class _Table:
    folder: str
    live: dict[str, dict[str, str | None]]
    """Each file of the current version, by its path in the folder, with its partition values."""
    needs_library: bool = False
    is_whole: bool = False
    """The user named its log too, and so all of it."""
    seen: dict[str, str] = field(default_factory=dict)
    """The path in the folder of each live file that was listed, by its name."""


class TableFolders:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tables: dict[str, _Table | None] = {}

    def refuse_other_formats(self, name: str, files: list[str]) -> None:
        listed = "\n".join(files)
        for kind, pattern in _OTHER_FORMATS.items():
            if f"{_DELTA_LOG}/" not in listed and re.search(pattern, listed, re.MULTILINE):
                raise InputError(
                    f"{name} holds {kind} table, whose files are not simply its rows. Read it "
                    "through Spark's catalog as table:NAME, or export it as Parquet."
                )

    def note_marker(self, name: str) -> None:
        log = re.search(f"(^|/)({_DELTA_LOG}|{_SINK_LOG})/", name)
        if log and (table := self._table(name[: log.start()])):
            table.is_whole = True

    def admits(self, name: str, below: str) -> bool:
        """False for a file that its table's log does not list."""
        folder, levels = name, below.count("/") + 1
        # Up through what the user named, and on through partition folders.
        while levels > 0 or "=" in folder.rpartition("/")[2]:
            folder, levels = dirname(folder), levels - 1
            if table := self._table(folder):
                path = name[len(folder) :].lstrip("/")
                if path in table.live:
                    table.seen[name] = path
                return path in table.live
        return True

    def as_logged(self, files: list[InputFile], encoding: str) -> list[InputFile]:
        """The files with the log's partition values, or a copy where only the library can read."""
        by_name = {file.name: file for file in files}
        for table in filter(None, self._tables.values()):
            missing = table.live.keys() - table.seen.values()
            if missing and (table.is_whole or (table.needs_library and table.seen)):
                raise InputError(
                    f"{table.folder or '.'} is a table whose log lists {min(missing)}, which is "
                    "not among the inputs. Name its whole folder, or copy it again."
                )
            for name, path in table.seen.items():
                if table.needs_library:
                    by_name.pop(name, None)
                elif table.live[path] and name in by_name:
                    partition = tuple(table.live[path].items())
                    by_name[name] = replace(by_name[name], partition=partition)
            if table.needs_library and table.seen:
                by_name[table.folder] = self._delta_as_parquet(table.folder, encoding)
        return list(by_name.values())

    def _table(self, folder: str) -> _Table | None:
        if folder not in self._tables:
            table = None
            if log := self._at_hand(_joined(folder, _DELTA_LOG)):
                table = _delta_table(folder, log.parent)
            elif log := self._at_hand(_joined(folder, _SINK_LOG)):
                table = _sink_table(folder, log)
            self._tables[folder] = table
        return self._tables[folder]

    def _at_hand(self, folder: str) -> Path | None:
        """The folder, or a copy if it is a URI, so that only Spark ever reaches for one."""
        if not is_uri(folder):
            return Path(folder) if Path(folder).is_dir() else None
        if not (path := HadoopPath(self._session.spark, folder)).is_dir():
            return None
        copy = scratch_file(self._session).with_suffix(".d") / PurePosixPath(folder).name
        copy.parent.mkdir()
        path.download(copy)
        return copy

    def _delta_as_parquet(self, folder: str, encoding: str) -> InputFile:
        copy, path = scratch_file(self._session), self._at_hand(folder or ".")
        assert path is not None
        try:
            batches = pa.RecordBatchReader.from_stream(_open_delta(folder, path).scan())
            with pq.ParquetWriter(copy, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
        except (DeltaError, pa.ArrowException) as error:
            raise _unreadable(folder, error) from None
        return InputFile(folder or ".", copy.stat().st_size, encoding, str(copy), is_copy=True)


def _joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _unreadable(folder: str, error: Exception) -> InputError:
    reason = str(error).strip().partition("\n")[0]
    return InputError(f"{folder or '.'} is a table whose log cannot be read: {reason}")


def _open_delta(folder: str, path: Path) -> DeltaTable:
    try:
        return DeltaTable(path.resolve().as_uri())
    except (DeltaError, OSError) as error:
        raise _unreadable(folder, error) from None


def _delta_table(folder: str, path: Path) -> _Table:
    table = _open_delta(folder, path)
    actions = pa.table(table.get_add_actions(flatten=True))
    values = {
        name.removeprefix("partition."): actions[name].cast(pa.string()).to_pylist()
        for name in actions.column_names
        if name.startswith("partition.")
    }
    live = {
        unquote(file): {name: column[at] for name, column in values.items()}
        for at, file in enumerate(actions["path"].to_pylist())
    }
    protocol = table.protocol()
    features = set(protocol.reader_features or ()) - _HARMLESS_FEATURES
    return _Table(folder, live, needs_library=protocol.min_reader_version == 2 or bool(features))


def _sink_table(folder: str, log: Path) -> _Table:
    """Each batch is a line with the version, then a line of JSON for each file."""
    live: dict[str, dict[str, str | None]] = {}
    try:
        for batch in log.iterdir():
            if re.fullmatch(r"\d+(\.compact)?", batch.name):
                for line in batch.read_text("utf-8").splitlines()[1:]:
                    # The folder may have moved, so a path counts from its partition folders on.
                    found = re.search(r"(/[^/]+=[^/]*)*/[^/]+$", unquote(json.loads(line)["path"]))
                    live[found[0][1:] if found else ""] = {}
    except (ValueError, LookupError, TypeError) as error:
        raise _unreadable(folder, error) from None
    return _Table(folder, live)
