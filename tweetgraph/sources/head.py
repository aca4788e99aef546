"""The start of a file, from which its layout is detected once, before any task reads it."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from tweetgraph.errors import Doubt, InputError
from tweetgraph.session import Session
from tweetgraph.sources.cells import Row, read_rows
from tweetgraph.sources.chunk import Chunk
from tweetgraph.sources.columnar import Footer, read_footer
from tweetgraph.sources.columns import Columns
from tweetgraph.sources.dialect import Dialect
from tweetgraph.sources.faults import MAX_LINE_BYTES, Fault, Finding, Kind, line_too_long
from tweetgraph.sources.framing import BROKEN
from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.layout import Start
from tweetgraph.sources.listing import entries_of, input_file
from tweetgraph.sources.options import ReadOptions
from tweetgraph.sources.streams import LineTooLong, read_blocks, whole_lines
from tweetgraph.sources.workbook import is_workbook, sheet_as_csv

_ZIP = b"PK\x03\x04"
_NOT_TEXT = {
    b"\x1f\x8b": "is gzip. Give it a name that ends in .gz, or pipe it through zcat",
    b"\x28\xb5\x2f\xfd": "is zstd. Give it a name that ends in .zst",
    _ZIP: "is a zip archive, or a workbook that is damaged or not xlsx. Unpack it, or save it "
    "as CSV",
    b"\xd0\xcf\x11\xe0": "is an old or a locked workbook. Save it as xlsx or CSV",
    b"\xfd7zXZ": "is xz. Pipe it through xzcat",
    b"version https://git-lfs": "is a Git LFS pointer, not the data. Run `git lfs pull`",
}


class Head:
    sample_lines = 200
    """How many are read, besides comments."""
    may_be_one_value = False
    """Then JSON on one line is a document, to which the limit on a line does not apply."""

    def __init__(
        self, session: Session, file: InputFile, options: ReadOptions, sheets: Collection[str] = ()
    ) -> None:
        """`sheets` are the plain names under which a workbook usually holds what is wanted."""
        self._session, self._skipped = session, options.skip_lines or 0
        self._rows: dict[Dialect, list[Row]] = {}
        self.dialect: Dialect | None = None
        """Once it is detected, since several formats may ask."""
        with file.open(session) as stream:
            signature = stream.read(8)
            self.footer: Footer | None = read_footer(file, stream, signature)
            has_sheets = signature.startswith(_ZIP) and is_workbook(file, stream)
        self.sheet: str | None
        self.file, self.sheet = (
            sheet_as_csv(session, file, options.sheet, sheets) if has_sheets else (file, None)
        )
        self.separator = "," if has_sheets else options.stated_separator
        """Where it needs no detecting."""

    @cached_property
    def _sample(self) -> tuple[list[bytes], bool]:
        """The first lines, read on past any number of comments, and whether they are all."""
        lines: list[bytes] = []
        size = telling = 0
        with self.file.open(self._session) as stream:
            try:
                for buffer in whole_lines(read_blocks(self.file, stream, 1 << 16)):
                    for line in buffer.splitlines(keepends=True):
                        is_plenty = telling > 1 and size > 1 << 20
                        if telling == self.sample_lines or is_plenty or size > MAX_LINE_BYTES:
                            return lines, False
                        lines.append(line)
                        size += len(line)
                        text = line.strip(b",;| \t\r\n")
                        # So many lines like `#tea ann` are rows, not a preamble.
                        is_comment = text[:1] in b"#%" and (size < 1 << 20 or text[1:2] in b" #%")
                        telling += len(lines) > self._skipped and not is_comment
            except LineTooLong:
                if self.may_be_one_value and not lines and (opening := self._json_opening()):
                    return [opening], False
                raise line_too_long(self.file.name, len(lines)) from None
        return lines, True

    def _json_opening(self) -> bytes | None:
        """Marked as cut, so that it is not taken for a whole record."""
        with self.file.open(self._session) as stream:
            text = next(read_blocks(self.file, stream, 1 << 10)).decode(errors="ignore")
        return f"{text}…".encode() if text.lstrip("\ufeff \t").startswith(("[", "{")) else None

    @property
    def is_whole_file(self) -> bool:
        return self._sample[1]

    @cached_property
    def data(self) -> bytes:
        """The lines that --skip-lines names are blank, so the others keep their numbers."""
        lines = self._sample[0]
        if self.footer:
            raise InputError(f"{self.file.name} is {self.footer.kind}. Leave --format out.")
        for signature, advice in _NOT_TEXT.items():
            if lines and lines[0].startswith(signature):
                raise InputError(f"{self.file.name} {advice}.")
        raw = b"\n" * len(lines[: self._skipped]) + b"".join(lines[self._skipped :])
        chunk = Chunk(raw, is_first=True)
        if finding := chunk.findings.get(Kind.FATAL):
            raise Fault(self.file.name, finding.line, finding).error()
        if b"\0" in raw and raw.count(b"\0") > len(raw) // 8:
            raise InputError(
                f"{self.file.name} is full of zero bytes. If it is text, give its --encoding, "
                "such as utf-16-le."
            )
        return chunk.data

    @cached_property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]

    @cached_property
    def first_line(self) -> str:
        return next((line.strip() for line in self.lines if line.strip()), "")

    @cached_property
    def opening(self) -> str:
        """Enough of the text to tell a format by, however long its lines are."""
        return self.data[: 1 << 14].decode(errors="ignore").lstrip()

    @property
    def bytes_per_line(self) -> float:
        return max(4, len(self.data) / max(1, len(self.lines)))

    def rows(self, dialect: Dialect) -> list[Row]:
        return [row for row in self.records(dialect) if row.width != BROKEN]

    def records(self, dialect: Dialect) -> list[Row]:
        """The rows, and also those whose quotes are broken."""
        if dialect not in self._rows:
            self._rows[dialect] = read_rows(self.data, dialect, self.sample_lines)
        return self._rows[dialect]

    def columns(self, header: Sequence[str], width: int = 0) -> Columns:
        return Columns(self.file.name, header, max(width, len(header)), dict(self.file.partition))

    def start(self, header: Row | None = None) -> Start:
        """Below the header, or at the top if there is none."""
        if header is None:
            return self.start_at(self._skipped)
        return self.start_at(header.line, 1 + sum(cell.count("\n") for cell in header.cells))

    def start_at(self, line: int, header_lines: int = 0, comment_marks: str = "#%") -> Start:
        """The lines above `line` are counted as titles and comments."""
        raw_lines = self._sample[0]
        left_out: Counter[str] = Counter()
        for raw in raw_lines[:line]:
            if text := raw.decode(errors="ignore").strip('\ufeff",;| \t\r\n'):
                left_out["comment_lines" if text[0] in comment_marks else "title_lines"] += 1
        above = raw_lines[: line + header_lines]
        return Start(sum(map(len, above)), len(above), left_out)

    def beside(self, name: str) -> bytes | None:
        """The content of another file in the same folder, if it is there."""
        path = f"{folder}/{name}" if (folder := posixpath.dirname(self.file.name)) else name
        for entry in entries_of(self._session, path):
            with input_file(entry, "utf-8").fetched(self._session).open() as stream:
                return stream.read()
        return None

    def require_footer(self, kind: str) -> Footer:
        if not self.footer or self.footer.kind != kind:
            raise InputError(f"{self.file.name} is not {kind}.")
        return self.footer

    def at(self, line: int, reason: str) -> str:
        return str(Fault(self.file.name, line, Finding(line, self.lines[line][:200], reason)))

    def doubt(self, line: int, question: str, answers: Mapping[str, str]) -> Doubt:
        return Doubt(self.at(line, question), answers)
