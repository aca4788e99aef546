"""What the template is given. Only `svg` is markup, and everything else is shown as text."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


@dataclass
class Community:
    label: str
    size: int
    share: float
    colour: str
    leaders: list[str]
    terms: list[str] = field(default_factory=list)
    hashtags: list[str] = field(default_factory=list)


class Item(NamedTuple):
    times: int
    text: str
    link: str | None = None


@dataclass(frozen=True)
class Panel:
    title: str
    caption: str
    svg: str = ""
    is_wide: bool = False
    communities: list[Community] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    users: dict[str, Any] | None = None
    """For the script that makes a map of `svg` come alive."""


@dataclass
class Section:
    heading: str
    panels: list[Panel]
    headlines: list[tuple[str, str]]
    """Figures for the top of the page, with their meanings."""


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
