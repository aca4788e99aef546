"""A run of lines or of stored rows on its way through a parser, and what was found in it."""

from codecs import BOM_UTF8
from collections import Counter
from functools import cached_property

import numpy as np
import pyarrow as pa

from tweetgraph.kernels.compiled import Vector, byte_vector, kernel, pack_strings
from tweetgraph.kernels.intrinsics import find_byte
from tweetgraph.sources.faults import Finding, Kind, excerpt


class Chunk:
    """Line numbers count from 0 here: only the driver knows how many lines came before."""

    def __init__(
        self, content: bytes | pa.Table, *, is_first: bool = False, is_last: bool = True
    ) -> None:
        self.is_last = is_last
        self.findings: dict[Kind, Finding] = {}
        self.left_out: Counter[str] = Counter()
        """Lines that are no data, by the names that the summary gives them."""
        self.counts: Counter[str] = Counter()
        """What else a parser has to tell the driver."""
        self.leftover = b""
        """A record whose quotes close in the next chunk."""
        self.table = content if isinstance(content, pa.Table) else None
        self.data = b"" if isinstance(content, pa.Table) else with_plain_line_ends(content)
        self._line_ends, self.is_ascii = _survey(byte_vector(self.data))
        if not self.is_ascii:
            self.data = self.data.removeprefix(BOM_UTF8) if is_first else self.data
            self._check_utf8()
        self.line_count = self._line_ends if self.table is None else len(self.table)

    @classmethod
    def of_files(cls, texts: list[bytes]) -> Chunk:
        """Each has plain line ends."""
        chunk = cls(b"".join(texts))
        chunk.files = texts
        return chunk

    @cached_property
    def files(self) -> list[bytes]:
        """The text that each file gave it."""
        return [self.data]

    @property
    def seams(self) -> Vector:
        """The lines at which the files after the first start."""
        return np.cumsum([_survey(byte_vector(text))[0] for text in self.files[:-1]], dtype=int)

    def drop_inner_boms(self) -> None:
        """Files joined by cat keep their BOMs. Only in a tweet could one be meant as text."""
        if not self.is_ascii and _has_bom_at_a_line_start(byte_vector(self.data)):
            self.data = self.data.removeprefix(BOM_UTF8).replace(b"\n" + BOM_UTF8, b"\n")

    @cached_property
    def offsets(self) -> Vector:
        # Not by line_count, which leaves out the lines of a leftover.
        return _line_offsets(byte_vector(self.data), self._line_ends)

    @property
    def lines(self) -> pa.Array:
        """Each with its line end, which saves a copy."""
        return pack_strings(self.data, self.offsets)

    def note(self, kind: Kind, lines: Vector | list[int], reason: str, advice: str = "") -> None:
        if len(lines) == 0:
            return
        line, known = int(lines[0]), self.findings.get(kind)
        if known is None or line < known.line:
            count = known.count if known else 0
            self.findings[kind] = Finding(line, self._text(line), reason, advice, count)
        self.findings[kind].count += len(lines)

    def _text(self, line: int) -> str:
        if self.table is not None:
            row = zip(self.table.column_names, (c[line] for c in self.table.columns), strict=True)
            # Python has no type for a time in nanoseconds.
            shown = {n: v.cast(pa.string()) if pa.types.is_temporal(v.type) else v for n, v in row}
            return str({name: value.as_py() for name, value in shown.items()})[:200]
        start, end = _line_offsets(byte_vector(self.data), line + 1)[-2:] - (0, 1)
        return excerpt(self.data[start : min(end, start + 1000)])

    def _check_utf8(self) -> None:
        try:
            pack_strings(self.data, np.array([0, len(self.data)])).validate(full=True)
        except pa.ArrowInvalid:
            try:
                self.data.decode()  # slower, but it says where
            except UnicodeDecodeError as error:
                start = self.data.rfind(b"\n", 0, error.start) + 1
                text = excerpt(self.data[start : start + 1000].partition(b"\n")[0])
                reason = "this is not UTF-8. Give the file's --encoding, such as cp1252 or utf-16"
                self.findings[Kind.FATAL] = Finding(self.data.count(b"\n", 0, start), text, reason)
                self.data, self._line_ends = self.data[:start], self.findings[Kind.FATAL].line


def with_plain_line_ends(data: bytes) -> bytes:
    if b"\r" in data:
        if _has_lone_return(byte_vector(data)):
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        else:  # one byte is found many times faster than two
            data = data.replace(b"\r", b"")
    return data if not data or data.endswith(b"\n") else data + b"\n"


@kernel
def _has_lone_return(data: Vector) -> bool:
    found = data[-1] == 13
    for at in range(np.uint64(len(data) - 1)):
        found |= (data[at] == 13) & (data[at + np.uint64(1)] != 10)
    return bool(found)


@kernel
def _line_offsets(data: Vector, count: int) -> Vector:
    offsets = np.zeros(count + 1, np.int64)
    for line in range(count):
        offsets[line + 1] = find_byte(data, offsets[line], len(data), 10) + 1
    return offsets


@kernel
def _survey(data: Vector) -> tuple[int, bool]:
    """How many lines there are, and whether all is ASCII. In steps that the compiler vectorises."""
    lines, seen = 0, np.uint8(0)
    for start in range(0, len(data), 224):
        some, block = np.uint8(0), data[start : start + 224]
        for at in range(len(block)):
            some = np.uint8(some + (block[at] == 10))
            seen = np.uint8(seen | block[at])
        lines += int(some)
    return lines, bool(seen < 128)


@kernel
def _has_bom_at_a_line_start(data: Vector) -> bool:
    at = find_byte(data, 0, len(data), 0xEF)
    while at < len(data):
        if data[at + 1] == 0xBB and data[at + 2] == 0xBF and (at == 0 or data[at - 1] == 10):
            return True
        at = find_byte(data, at + 1, len(data), 0xEF)
    return False
