"""Detect the layouts of many small files that are pieces of one table of edges or posts.

Detecting takes a millisecond, far longer than such a file takes to parse. So once enough files
that open alike have had the same layout, the others are given it, as they would be if joined.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from tweetgraph.sources.inputs import InputFile
from tweetgraph.sources.layout import Layout

_ENOUGH = 20
_SMALL_BYTES, _LONGEST_LINE = 1 << 20, 8 << 10
_DIGITS = re.compile(rb"\d+")


def detect_all[Own: Layout](
    files: Iterable[InputFile], detect: Callable[[InputFile], tuple[InputFile, Own]]
) -> Iterator[tuple[InputFile, Own]]:
    alike: dict[object, list[Own | None]] = defaultdict(list)
    headers: dict[object, bytes] = {}
    for file in files:
        if not (line := _first_line(file)):
            yield detect(file)
            continue
        kind = file.suffix, file.partition, _DIGITS.sub(b"0", line)
        layouts = alike[kind]
        usual = layouts[0] if len(layouts) == _ENOUGH else None
        has_own_header = usual and usual.start.offset and line != headers[kind]
        if usual and not has_own_header and not _may_count_rows(line, file):
            yield file, usual
            continue
        yield (found := detect(file))
        if len(layouts) < _ENOUGH:
            headers.setdefault(kind, line)
            layouts.append(found[1] if found[0] is file and _is_plain(found[1], line) else None)
            if layouts[-1] is None or layouts[-1] != layouts[0]:
                alike[kind] = [None] * _ENOUGH


def _first_line(file: InputFile) -> bytes:
    if file.path is None or not file.is_plain or file.size > _SMALL_BYTES:
        return b""
    with file.open() as stream:
        line = stream.readline(_LONGEST_LINE)
    return line if line.endswith(b"\n") else b""


def _is_plain(layout: Layout, first_line: bytes) -> bool:
    """Whether it holds nothing that is particular to its file."""
    if not layout.suits_similar_files:
        return False
    is_one_header = layout.start.offset == len(first_line) and not layout.start.left_out
    return not first_line.startswith((b"#", b"%")) and (is_one_header or not layout.start.offset)


def _may_count_rows(line: bytes, file: InputFile) -> bool:
    """As `34 78` may, which only detection can tell."""
    return bool(re.fullmatch(rb"[\d\W]*\d\s*", line)) and int(_DIGITS.findall(line)[-1]) < file.size
