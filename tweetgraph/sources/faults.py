"""What a parser can find in a line, and how that is put to the user."""

from dataclasses import dataclass
from enum import Enum, auto

from tweetgraph.errors import InputError

MAX_LINE_BYTES = 64 << 20
TOO_LONG = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"


class Kind(Enum):
    FATAL = auto()
    """Stops the job, even with --skip-bad-lines."""
    BAD = auto()
    # What the rest mean depends on the whole input, so the driver judges them.
    TEXT_ID = auto()
    SUSPECT_ID = auto()
    """Such as 12.0 or NA: bad where most ids are numbers, and a user elsewhere."""
    DOUBTFUL_COMMENT = auto()
    """Such as `#tea ann`: a comment among integer ids, and perhaps a row among text ids."""
    REPEATED_HEADER = auto()
    DOUBTFUL_TIME = auto()
    """Such as 03/04/2024, which another row may settle."""


@dataclass
class Finding:
    """The first line of its kind, and how many there are."""

    line: int
    text: str
    reason: str
    advice: str = ""
    """Given where the line holds data, so that skipping it would change the answer."""
    count: int = 1


@dataclass(frozen=True)
class Fault:
    """A finding with its place in the file, counted from 0."""

    file: str
    line: int
    finding: Finding
    unit: str = "line"
    place: str | None = None
    """What the user knows the line as, if not by its number."""

    def __str__(self) -> str:
        where = self.place or f"{self.unit} {self.line + 1}"
        place = f"{self.file}, {where}: {self.finding.reason}."
        return f"{place}\n    {self.finding.text}" if self.finding.text else place

    def error(self, usual_advice: str = "") -> InputError:
        return InputError(f"{self}\n{self.finding.advice or usual_advice}".rstrip("\n"))

    def as_bad_line(self) -> InputError:
        return self.error("Mend the line, or pass --skip-bad-lines to leave it out.")

    def as_wrong_layout(self) -> InputError:
        verdict = f"Most of {self.file} cannot be read, so skipping lines would not mend it."
        return InputError(f"{self.error()}\n{verdict}")


def line_too_long(file: str, line: int) -> InputError:
    return Fault(file, line, Finding(0, "", TOO_LONG)).error()


def skipped_message(count: int, first: Fault) -> str:
    return f"Skipped {count:,} bad line{'s' if count > 1 else ''}. The first is {first}"


def excerpt(line: bytes) -> str:
    text = line.decode(errors="backslashreplace")
    return text if len(text) <= 200 else text[:200] + "…"
