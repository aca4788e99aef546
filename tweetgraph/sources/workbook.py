"""Save one sheet of an xlsx workbook as CSV, so that it is read by the rules of every table."""

import csv
import zipfile
from collections.abc import Collection
from dataclasses import replace
from typing import BinaryIO

lazy from python_calamine import CalamineError, CalamineWorkbook

from tweetgraph.errors import Doubt, InputError
from tweetgraph.session import Session
from tweetgraph.sources.columns import plain_name
from tweetgraph.sources.inputs import InputFile, scratch_file

MAX_UNPACKED_BYTES = 2 << 30
_EXACT_DIGITS = 15  # all that a spreadsheet keeps of a number


def is_workbook(file: InputFile, stream: BinaryIO) -> bool:
    try:
        with zipfile.ZipFile(stream) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    except zipfile.BadZipFile, OSError, ValueError, NotImplementedError:
        return False
    if "xl/workbook.xml" in sizes and sum(sizes.values()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{file.name} unpacks to more than the limit of 2 GiB. Save it as CSV.")
    return "xl/workbook.xml" in sizes


def sheet_as_csv(
    session: Session, file: InputFile, stated: str | None, usual: Collection[str]
) -> tuple[InputFile, str]:
    """The copy, and the name of its sheet: the stated one, one with a usual name, or the only."""
    copy = scratch_file(session)
    try:
        with file.fetched(session).open() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        name = _choose_sheet(file, workbook, stated, usual)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        with copy.open("w", encoding="utf-8", newline="") as text:
            rows = sheet.iter_rows() if sheet.height else []
            csv.writer(text, lineterminator="\r\n").writerows(map(_as_text, row) for row in rows)
    except CalamineError as error:
        raise InputError(f"{file.name} cannot be read as a workbook: {error}.") from None
    size = copy.stat().st_size
    return replace(file, size=size, encoding="utf-8", path=str(copy), is_copy=True), name


def _choose_sheet(
    file: InputFile,
    workbook: CalamineWorkbook,
    stated: str | None,
    usual: Collection[str],
) -> str:
    names = workbook.sheet_names
    if stated is not None:
        if stated not in names:
            raise InputError(f"{file.name} has no sheet {stated}. It has {', '.join(names)}.")
        return stated
    found = [name for name in names if plain_name(name) in usual] or names
    if len(found) > 1:
        found = [
            name
            for name in found
            if workbook.get_sheet_by_name(name, load_merged_cells=False).height
        ] or found[:1]
    if len(found) != 1:
        raise Doubt(
            f"{file.name} has {len(found)} sheets with cells in them.",
            {f"it is {name}": f"pass --sheet {name!r}" for name in found},
        )
    return found[0]


def _as_text(value: object) -> object:
    if not isinstance(value, float) or not value.is_integer():
        return value
    # A longer number has lost digits, and is written so that no reader takes it for an id.
    return int(value) if abs(value) < 10**_EXACT_DIGITS else f"{value:.{_EXACT_DIGITS - 1}E}"
