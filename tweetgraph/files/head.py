"""The start of a file, from which its layout is settled once, before any task reads it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.parquet as pq

from tweetgraph.errors import InputError
from tweetgraph.files.cells import SEPARATORS, Dialect, read_cells
from tweetgraph.files.chunk import Chunk, Kind
from tweetgraph.files.inputs import InputFile
from tweetgraph.files.layout import Start, fault_message, too_long_message
from tweetgraph.files.streams import MAX_LINE_BYTES, LineTooLong, read_blocks, whole_lines
from tweetgraph.session import Session

_SAMPLE_LINES = 200
_MAX_TITLES = 20
_MAX_COLUMNS = 2_000
_NOT_TEXT = {
    b"\x1f\x8b": "is gzip. Give it a name that ends in .gz, or pipe it through zcat",
    b"\x28\xb5\x2f\xfd": "is zstd. Give it a name that ends in .zst",
    b"PK\x03\x04": "is a zip archive or a workbook. Unpack it, or save it as CSV",
    b"\xd0\xcf\x11\xe0": "is a workbook. Save it as CSV",
    b"\xfd7zXZ": "is xz. Pipe it through xzcat",
    b"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`",
}


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    """Without empty cells at the end."""
    width: int


@dataclass(frozen=True)
class Header:
    dialect: Dialect
    row: Row


def plain_name(name: str) -> str:
    """`Source ID`, `source_id` and `SourceId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


class Head:
    def __init__(self, session: Session, file: InputFile) -> None:
        self.file = file
        self._session = session
        self._rows: dict[Dialect, list[Row]] = {}

    @cached_property
    def parquet(self) -> pq.FileMetaData | None:
        with self.file.open(self._session) as stream:
            if self.file.suffix != ".parquet" and stream.read(5) != b"PAR1\x15":
                return None
            try:
                return pq.read_metadata(stream)
            except (pa.ArrowException, OSError, UnicodeError):
                raise InputError(f"{self.file.name} is not Parquet, or is cut short.") from None

    @property
    def parquet_schema(self) -> pa.Schema:
        if not self.parquet:
            raise InputError(f"{self.file.name} is not Parquet.")
        return self.parquet.schema.to_arrow_schema()

    @cached_property
    def raw_lines(self) -> list[bytes]:
        """The first lines, read on past any number of comments."""
        lines: list[bytes] = []
        size = telling = 0
        with self.file.open(self._session) as stream:
            try:
                for buffer in whole_lines(read_blocks(self.file, stream, 1 << 16)):
                    for line in buffer.splitlines(keepends=True):
                        lines.append(line)
                        size += len(line)
                        telling += line.strip(b",;| \t\r\n")[:1] not in b"#%"
                        is_plenty = telling > 1 and size > 1 << 20
                        if telling == _SAMPLE_LINES or is_plenty or size > MAX_LINE_BYTES:
                            return lines
            except LineTooLong:
                raise InputError(too_long_message(self.file.name, len(lines))) from None
        return lines

    @cached_property
    def data(self) -> bytes:
        raw = b"".join(self.raw_lines)
        for signature, advice in _NOT_TEXT.items():
            if raw.startswith(signature):
                raise InputError(f"{self.file.name} {advice}.")
        chunk = Chunk(raw, is_first=True)
        if fault := chunk.findings.get(Kind.FATAL):
            raise InputError(fault_message(self.file.name, fault.line, fault))
        if raw.count(b"\0") > len(raw) // 8:
            raise InputError(
                f"{self.file.name} is full of zero bytes. If it is text, give its --encoding, "
                "such as utf-16-le."
            )
        return chunk.data

    @cached_property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    @property
    def first_line(self) -> str:
        return next((line.strip() for line in self.lines if line.strip()), "")

    @property
    def bytes_per_line(self) -> float:
        return max(4, len(self.data) / max(1, len(self.lines)))

    def rows(self, dialect: Dialect) -> list[Row]:
        if dialect not in self._rows:
            widest = max((len(line.split(dialect.separator)) for line in self.lines), default=1)
            width = min(_MAX_COLUMNS, widest + self.data.count(b"\t") * (dialect.separator == " "))
            cells = read_cells(Chunk(self.data), dialect, list(range(width)))
            used = cells.columns[: cells.filled.max(initial=1)]
            records = zip(*(column.to_pylist() for column in used), strict=True)
            self._rows[dialect] = [
                Row(int(line), [cell.strip() for cell in record[:filled]], int(size))
                for record, line, size, filled in zip(
                    records, cells.lines, cells.widths, cells.filled, strict=True
                )
            ]
        return self._rows[dialect]

    def separators(self, among: str = "".join(SEPARATORS)) -> list[str]:
        """Those that occur at all, the least likely to be part of a value first."""
        present = self.data + (b" " if b"\t" in self.data else b"")
        return [separator for separator in among if separator.encode() in present]

    def find_header(
        self, is_header: Callable[[list[str]], bool], separators: list[str], *, comments: bool
    ) -> Header | None:
        """The first row near the top that passes, under any of the separators."""
        found = [
            Header(Dialect(separator), row)
            for separator in separators
            for row in self.rows(Dialect(separator, comments))[: _MAX_TITLES + 1]
            if is_header(row.cells)
        ]
        return min(found, key=lambda header: header.row.line, default=None)

    def start_after(self, row: Row) -> Start:
        lines = row.line + 1 + sum(cell.count("\n") for cell in row.cells)
        return self.start_at(lines)

    def start_at(self, line: int) -> Start:
        return Start(sum(map(len, self.raw_lines[:line])), line)
