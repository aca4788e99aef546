"""Read a file as buffers of whole UTF-8 lines, whatever its compression and encoding."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, BinaryIO

import pyarrow as pa
from isal import igzip, isal_zlib

from tweetgraph.errors import InputError
from tweetgraph.sources.faults import MAX_LINE_BYTES
from tweetgraph.sources.inputs import InputFile

UNPACKING_ERRORS: tuple[Any, ...] = (OSError, EOFError, zstd.ZstdError, isal_zlib.error)
_WORTH_A_THREAD = 1 << 20
LINE_END = re.compile(rb"\r\n|\r|\n")


class LineTooLong(Exception):
    """It has no number, since only the caller counts lines."""


def read_blocks(
    file: InputFile, stream: BinaryIO, size: int, start: int = 0, end: int | None = None
) -> Iterator[bytes]:
    """The file's text from `start`, which counts bytes after unpacking and decoding."""
    if file.is_plain:
        stream.seek(start)
        end = file.size if end is None else end
        for position in range(start, end, size):
            wanted = min(size, end - position)
            if len(block := stream.read(wanted)) < wanted:
                raise InputError(f"{file.name} was cut short while it was being read.")
            yield block
        return
    for block in recoded(file.name, file.encoding, _unpacked(file, stream, size)):
        if start < len(block):
            yield block[start:]
        start = max(0, start - len(block))


def unpacking(stream: BinaryIO, compression: str | None) -> Any:
    if compression == "zstd":  # Reddit's dumps have a window of 2 GiB, which Arrow refuses
        return zstd.ZstdFile(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    if compression == "gzip":  # twice as fast as Arrow's
        return igzip.IGzipFile(fileobj=stream, mode="rb")
    return pa.CompressedInputStream(stream, compression) if compression else stream


def _unpacked(file: InputFile, stream: BinaryIO, size: int) -> Iterator[bytes]:
    if file.compression and not file.size:
        raise InputError(f"{file.name} is cut short: it has no bytes at all.")
    try:
        read = partial(unpacking(stream, file.compression).read, size)
        is_long = min(size, file.size) >= _WORTH_A_THREAD
        yield from _read_ahead(read) if is_long else iter(read, b"")
    except UNPACKING_ERRORS as error:
        if not file.compression:
            raise
        if isinstance(error, EOFError) or "Truncated" in str(error):
            raise InputError(f"{file.name} is cut short (truncated). Fetch it again.") from None
        raise InputError(
            f"{file.name} is not {file.compression}, though its name says so, or it is damaged "
            f"({error}). Fetch it again, or rename it."
        ) from None


def _read_ahead(read: Callable[[], bytes]) -> Iterator[bytes]:
    """Such a file cannot be split, but one block can be unpacked while the last is parsed."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(read)
        while block := coming.result():
            coming = pool.submit(read)
            yield block


def recoded(name: str, encoding: str, blocks: Iterable[bytes]) -> Iterator[bytes]:
    if encoding == "utf-8":  # checked later, where the line is known
        yield from blocks
        return
    try:
        for text in codecs.iterdecode(blocks, encoding):
            yield text.encode()
    except UnicodeError as error:
        raise InputError(f"{name} is not {encoding} ({error}). Give its --encoding.") from None


def whole_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut the blocks again so that each ends with a line, and no CRLF is split."""
    held: list[bytes] = []
    held_bytes = 0
    for block in blocks:
        cut = block.rfind(b"\n") + 1
        cut = max(cut, block.rfind(b"\r", cut, -1) + 1)
        if cut:
            first_end = LINE_END.search(block) if held_bytes + cut > MAX_LINE_BYTES else None
            if first_end and held_bytes + first_end.start() > MAX_LINE_BYTES:
                raise LineTooLong
            yield b"".join([*held, memoryview(block)[:cut]]) if held else block[:cut]
            held, held_bytes = [], 0
        if cut < len(block):
            held.append(block[cut:])
            held_bytes += len(block) - cut
        if held_bytes > MAX_LINE_BYTES:
            raise LineTooLong
    if held:
        yield b"".join(held)


def line_starts(file: InputFile, start: int, step: int, separator: str | None = None) -> list[int]:
    """Offsets of lines about `step` bytes apart in a plain file, from `start` to its end.

    With the `separator` of a table whose cells span lines, they are the likely starts of rows.
    """
    starts = [start]
    with file.open() as stream:
        while (position := starts[-1] + step) < file.size:
            stream.seek(position)
            # Nearly every line ends in the first look. One that is too long ends the splitting.
            window = stream.read(1 << 16)
            if not LINE_END.search(window, 0, len(window) - 1):
                window += stream.read(MAX_LINE_BYTES)
            found = (separator and _end_of_row(window, separator)) or LINE_END.search(window)
            if not found or found.end() == len(window) or position + found.end() >= file.size:
                break
            starts.append(position + found.end())
    return [*starts, file.size]


def _end_of_row(window: bytes, separator: str) -> re.Match[bytes] | None:
    """From a quote that closes a cell, on through whole cells to a line end. The scan checks it."""
    mark = re.escape(separator.encode())
    closing = rb'[^"\\\r\n%b]"' % mark
    cell = rb'(?:"[^"]*+")++|[^"\r\n%b]*+' % mark
    return re.search(rb"%b(?:%b(?:%b))*+(?:\r\n|\r|\n)" % (closing, mark, cell), window[: 1 << 16])
