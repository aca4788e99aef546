"""Account for every line: judge what the tasks found, in file order, with exact line numbers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Self

from tweetgraph.errors import InputError
from tweetgraph.sources.faults import Fault, Finding, Kind, skipped_message
from tweetgraph.sources.layout import CHUNK_BYTES
from tweetgraph.sources.splits import Report, Source
from tweetgraph.sources.streams import read_blocks


@dataclass
class Ledger:
    sources: list[Source]
    reports: list[Report]
    warn: Callable[[str], None]

    def checked(self) -> Self:
        for report in self.reports:
            if report.error:
                raise InputError(report.error)
        if fatal := self.first(Kind.FATAL):
            raise fatal.error()
        return self

    @cached_property
    def by_file(self) -> dict[int, list[Report]]:
        """Small files that were parsed as one are all under the first one's number."""
        return {n: list(group) for n, group in groupby(self.reports, lambda report: report.key[0])}

    def count(self, kind: Kind, number: int | None = None) -> int:
        """In all files, or in the one with this number."""
        reports = self.reports if number is None else self.by_file.get(number, [])
        return sum(report.findings[kind].count for report in reports if kind in report.findings)

    def rows(self, number: int) -> int:
        return sum(report.rows for report in self.by_file.get(number, []))

    def first(self, *kinds: Kind, number: int | None = None) -> Fault | None:
        for report in self.reports if number is None else self.by_file[number]:
            if found := [report.findings[kind] for kind in kinds if kind in report.findings]:
                return self._placed(report, min(found, key=lambda finding: finding.line))
        return None

    def _placed(self, report: Report, finding: Finding) -> Fault:
        number = report.key[0]
        source = self.sources[number]
        earlier = (r.lines for r in self.by_file[number] if r.key < report.key)
        line = source.layout.start.line + sum(earlier) + finding.line
        if source.layout.start.is_resumed:
            with source.file.open() as stream:
                above = read_blocks(source.file, stream, CHUNK_BYTES, 0, source.layout.start.offset)
                line += sum(block.count(b"\n") for block in above)
        place = source.file.place_of(line) if source.file.place_of else None
        return Fault(source.file.name, line, finding, source.layout.unit, place)

    def account(self, bad_kinds: list[Kind], *, skip: bool) -> Counter[str]:
        """Count every line that gave no row. Bad ones stop the job, unless they are skipped."""
        left_out = Counter({"repeated_headers": self.count(Kind.REPEATED_HEADER)})
        for source in self.sources:
            left_out.update(source.layout.start.left_out)
        for report in self.reports:
            left_out.update(report.left_out)
        if first := self.first(*bad_kinds):
            for number in self.by_file:
                self._require_mostly_good(number, bad_kinds)
            if not skip:
                raise first.as_bad_line()
            left_out["skipped_lines"] = sum(map(self.count, bad_kinds))
            self.warn(skipped_message(left_out["skipped_lines"], first))
        return +left_out

    def _require_mostly_good(self, number: int, bad_kinds: list[Kind]) -> None:
        bad = sum(self.count(kind, number) for kind in bad_kinds)
        still_in_rows = bad - self.count(Kind.BAD, number)
        others = sum(r.left_out.total() - r.left_out["comment_lines"] for r in self.by_file[number])
        # What a followed file has just gained says little about the whole of it.
        is_whole = not self.sources[number].layout.start.is_resumed
        if is_whole and bad > self.rows(number) - still_in_rows + others:
            first = self.first(*bad_kinds, number=number)
            assert first is not None
            raise first.as_wrong_layout()
