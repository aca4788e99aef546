"""Choose a table's columns by what the user said or by known names, for any kind of table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from tweetgraph.errors import InputError


@lru_cache(maxsize=1 << 12)
def plain_name(name: str) -> str:
    """`Source ID`, `source_id` and `SourceId` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Field:
    """A column that a job wants."""

    name: str
    known: Sequence[str] = ()
    """Its plain names, in order of preference."""
    stated: str | None = None
    """The name, or the position from 1, that the user gave."""
    option: str = ""


@dataclass(frozen=True)
class Choice:
    positions: Mapping[str, int]
    """Of the fields that are in the file itself."""
    constants: Mapping[str, str | None] = field(default_factory=dict)
    """The values of those that are in its folders' names."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """Each field's column as the user knows it."""


@dataclass(frozen=True)
class Columns:
    """What a table offers: its own columns, then those of its Hive partition folders."""

    source: str
    header: Sequence[str]
    """Empty where there is none."""
    width: int
    partition: Mapping[str, str | None] = field(default_factory=dict)

    @classmethod
    def named(
        cls, source: str, names: Sequence[str], partition: Mapping[str, str | None] | None = None
    ) -> Columns:
        return cls(source, names, len(names), partition or {})

    @cached_property
    def names(self) -> list[str]:
        own = [*self.header, *[""] * (self.width - len(self.header))]
        return own + [name for name in self.partition if name not in own]

    @cached_property
    def plain_names(self) -> list[str]:
        return [plain_name(name) for name in self.names]

    @property
    def listing(self) -> str:
        if not any(self.names):
            return f"It has {self.width} column{'' if self.width == 1 else 's'}."
        shown = [name[:40] or str(at + 1) for at, name in enumerate(self.names[:100])]
        return f"Its columns are {', '.join(shown)}."

    def holding(self, known: Iterable[str]) -> list[int]:
        """The positions of these plain names, in their order."""
        return [at for name in known for at, own in enumerate(self.plain_names) if own == name]

    def position(self, stated: str) -> int | None:
        if stated.isdecimal() and len(stated) < 10 and 1 <= int(stated) <= len(self.names):
            return int(stated) - 1
        if stated in self.names:
            return self.names.index(stated)
        return next(iter(self.holding(filter(None, [plain_name(stated)]))), None)

    def find(self, fields: Iterable[Field]) -> dict[str, int]:
        """The position of each field that is there. No column serves two."""
        positions: dict[str, int] = {}
        for wanted in sorted(fields, key=lambda wanted: not wanted.stated):
            found = self.holding(wanted.known)
            if wanted.stated:
                if (at := self.position(wanted.stated)) is None or at in positions.values():
                    fault = "has no column" if at is None else "cannot use twice the column"
                    raise InputError(
                        f"{self.source} {fault} {wanted.stated}, which {wanted.option} names. "
                        f"{self.listing}"
                    )
                found = [at]
            if free := [at for at in found if at not in positions.values()]:
                positions[wanted.name] = free[0]
        return positions

    def choose(self, positions: Mapping[str, int]) -> Choice:
        own = max(self.width, len(self.header))
        return Choice(
            {name: at for name, at in positions.items() if at < own},
            {name: self.partition[self.names[at]] for name, at in positions.items() if at >= own},
            {name: self.names[at] or f"column {at + 1}" for name, at in positions.items()},
        )
