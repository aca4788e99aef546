"""Saved times as medians and ratios, and their tables in docs/performance.md."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.plan import Trial
from benchmarks.tools import ROOT

PAGE, README = ROOT / "docs/performance.md", ROOT / "README.md"


@dataclass(frozen=True)
class Time:
    seconds: float
    runs: int
    is_bound: bool

    def __str__(self) -> str:
        digits = 2 if self.seconds < 3 else 1
        fewer = "¹²"[self.runs - 1] if self.runs < 3 and not self.is_bound else ""
        return f"{'> ' * self.is_bound}{self.seconds:.{digits}f}{fewer}"


def whole(run: dict) -> float:
    return run["wall"]


def after_start(run: dict) -> float:
    return run["wall"] - run["seconds"].get("start", 0)


class Results:
    def __init__(self, saved: dict[str, list[dict]]) -> None:
        self.saved, self.lacks_one = saved, False

    def time(
        self, name: str, job: str, tool: str = "command", part: Callable[[dict], float] = whole
    ) -> Time | None:
        runs = self.saved.get(Trial(name, job, tool).key)
        self.lacks_one |= not runs
        return Time(median(map(part, runs)), len(runs), runs[0]["capped"]) if runs else None

    def peak(self, name: str, job: str, tool: str = "command") -> str:
        found = self.time(name, job, tool, lambda run: run["peak"] / 1e9)
        return f"{found.seconds:.{2 if found.seconds < 1 else 1}f} GB" if found else ""


def against(ours: Time | None, peer: Time | None) -> str:
    """The peer's time, and how many times ours that is."""
    if not ours or not peer:
        return "not run"
    ratio = peer.seconds / ours.seconds
    text = f"{'> ' * peer.is_bound}{ratio:.{0 if ratio >= 20 else 1 if ratio >= 1.1 else 2}f}x"
    return f"{peer} ({text})" if ratio >= 1 else f"{peer} (**{text}: we are slower**)"


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    names = header.split("|")
    lines = [names, ["---"] * len(names), *rows]
    return "\n".join("| " + " | ".join(str(cell or "") for cell in line) + " |" for line in lines)


def write_table(name: str, text: str, page: Path = PAGE) -> None:
    between_marks = rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)"
    page.write_text(re.sub(between_marks, f"{text}\n", page.read_text("utf-8"), count=1), "utf-8")
