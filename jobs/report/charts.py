"""The report's charts, as inline SVG: they need no script, and their text stays text."""

import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullLocator, PercentFormatter

from tweetgraph.kernels.compiled import Vector
from tweetgraph.sinks.screen import printable

BLUE, ORANGE, GREY = "#2f6db5", "#d9822b", "#5b6570"
_WIDTH = 4.3  # inches: about a phone's width, so that text is never shrunk much
# For ticks of years, months, days and less: their own labels, a larger unit's first, the corner's.
_DATE_FORMATS = (
    ["%Y", "%b", "%d %b", *["%H:%M"] * 3],
    ["", "%Y", "%d %b", "%d %b", *["%H:%M"] * 2],
    ["", "%Y", "%Y", *["%d %b %Y"] * 3],
)
_STYLE: Any = {
    "svg.fonttype": "none",  # the browser's fonts cover every script
    "svg.hashsalt": "tweetgraph",
    "text.parse_math": False,  # $5 and $10 is not a formula
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "axes.labelcolor": GREY,
    "legend.frameon": False,
}


def chart[**P](draw: Callable[P, Axes]) -> Callable[P, str]:
    @wraps(draw)
    def svg(*arguments: P.args, **options: P.kwargs) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Glyph|Matplotlib currently does not support|AutoDate"
            )
            figure = draw(*arguments, **options).get_figure(root=True)
            assert figure is not None
            no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(text, format="svg", metadata=no_metadata, transparent=True)
        # Ids that nothing refers to would repeat from chart to chart.
        return re.sub(r'<g id="[^"]*"', "<g", text.getvalue()[text.getvalue().index("<svg") :])

    return svg


def new_axes(height: float = 3.0, x: str = "", y: str = "") -> Axes:
    axes = Figure((_WIDTH, height), layout="constrained").add_subplot()
    axes.set(xlabel=x, ylabel=y)
    return axes


def roughly(value: float) -> str:
    """To two figures, for an estimate."""
    return (
        f"≈ {EngFormatter(sep='')(float(f'{value:.2g}')).replace('G', 'B')}"
        if value >= 1
        else "≈ 0"
    )


def shortened(text: str, columns: int = 24) -> str:
    text = printable(text[: columns + 1])
    widths = np.cumsum([1 + (unicodedata.east_asian_width(c) in "WF") for c in text])
    fits = int(np.searchsorted(widths, columns, "right"))
    return text if fits == len(text) else text[: fits - 1] + "…"


def _ranking(
    labels: Sequence[str],
    values: Sequence[float],
    shown: Callable[[float], str],
    colours: str | list[str] = BLUE,
) -> Axes:
    axes = new_axes(0.3 + 0.27 * len(values))
    bars = axes.barh(range(len(values)), values, color=colours, height=0.7)
    axes.bar_label(bars, [shown(value) for value in values], padding=3, color=GREY)
    axes.set_yticks(range(len(values)), map(shortened, labels), color="#1c2430")
    axes.set(xticks=[], xlim=(0, 1.4 * max(values)), ylim=(len(values) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes


ranking = chart(_ranking)


@chart
def component_sizes(sizes: Vector) -> Axes:
    distinct, counts = (vector[::-1].tolist() for vector in np.unique(sizes, return_counts=True))
    labels = [f"{count:,} component{'s' if count > 1 else ''}" for count in counts[:10]]
    axes = _ranking(labels, distinct[:10], "of {:,}".format)
    axes.set_xlim(0, 1.5 * distinct[0])
    axes.set_xlabel("users")
    return axes


@chart
def degree_distribution(sides: dict[str, Vector]) -> Axes:
    highest = max(int(degrees.max()) for degrees in sides.values())
    axes = new_axes(x="at least this many", y="users")
    marks = np.unique(np.geomspace(1, highest, 200).round().astype(np.int64))
    for (side, degrees), colour, line in zip(
        sides.items(), (BLUE, ORANGE), ("-", "--"), strict=False
    ):
        at_least = np.cumsum(np.bincount(degrees, minlength=highest + 1)[::-1])[::-1][marks]
        marker = "o" if len(marks) < 10 else None
        axes.plot(
            marks[at_least > 0],
            at_least[at_least > 0],
            line,
            marker=marker,
            color=colour,
            label=side,
        )
    axes.set(xscale="log", yscale="log", xlim=(0.9, max(11, 1.2 * highest)))
    axes.set_ylim(0.8, max(11, 1.5 * len(degrees)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(EngFormatter(sep=""))
        axis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.25)
    axes.legend(loc="lower left")
    return axes


@chart
def separation(pairs_at: Vector) -> Axes:
    axes = new_axes(x="steps apart", y="pairs of users")
    step = -(-(len(pairs_at) - 1) // 40)  # a road network has thousands of distances
    firsts = np.arange(1, len(pairs_at), step)
    shares = np.add.reduceat(pairs_at, firsts) / pairs_at[1:].sum()
    axes.bar(firsts + (step - 1) / 2, shares, 0.8 * step, color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if shares.max() > 0.08 else 1))
    return axes


@chart
def over_time(
    bounds: Vector, counts: Vector, colours: dict[str, str], *, as_shares: bool = False
) -> Axes:
    """A row of `counts` for each colour, stacked, with a column for each period.

    A further row counts only towards the shares' whole.
    """
    axes, below = new_axes(), np.zeros(counts.shape[1])
    heights = counts / np.maximum(counts.sum(axis=0), 1) if as_shares else counts
    for (name, colour), own in zip(colours.items(), heights, strict=False):
        if own.any():
            axes.stairs(below + own, bounds, baseline=below, fill=True, color=colour, label=name)
            below = below + own
    axes.set(xlim=bounds[[0, -1]], ylim=(0, min(1.15 * below.max(), 1 if as_shares else np.inf)))
    axes.xaxis.set_major_locator(dates := AutoDateLocator(minticks=2, maxticks=5))
    labels, firsts, corner = _DATE_FORMATS
    axes.xaxis.set_major_formatter(
        ConciseDateFormatter(dates, formats=labels, zero_formats=firsts, offset_formats=corner)
    )
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=not as_shares))
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0) if as_shares else EngFormatter(sep=""))
    if not as_shares and heights[1:].any():
        axes.legend(loc="upper left", ncols=2, borderaxespad=0)
    return axes


@chart
def running_median(tweets: Vector, medians: Vector) -> Axes:
    axes = new_axes(x="posts so far", y="distinct words")
    axes.plot(tweets, medians, color=BLUE, marker="o", markevery=[-1])
    axes.annotate(
        f"{medians[-1]:g}",
        (tweets[-1], medians[-1]),
        (0, 8),
        textcoords="offset points",
        ha="center",
    )
    axes.set_ylim(0, 1.25 * medians.max())
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    return axes
