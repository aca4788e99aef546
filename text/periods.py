"""Hours, days, weeks and months in UTC, each named by its start. A week starts on Monday."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import TooLarge
from tweetgraph.kernels.compiled import Vector

Period = Literal["hour", "day", "week", "month"]
_MOST_PERIODS = 2_000_000
_UNITS = {"hour": "h", "day": "D", "week": "D", "month": "M"}
_THURSDAY = 3  # the day that NumPy counts from, in days since Monday


def period_numbers(times: pa.Array | pa.ChunkedArray, period: Period) -> Vector:
    """One more for each period. A missing time counts as the start of 1970."""
    moments = pc.fill_null(times.cast(pa.int64()), 0).to_numpy().view("datetime64[us]")
    numbers: Vector = moments.astype(f"datetime64[{_UNITS[period]}]").view(np.int64)
    return (numbers + _THURSDAY) // 7 if period == "week" else numbers


def period_starts(numbers: Vector, period: Period) -> Vector:
    own = numbers * 7 - _THURSDAY if period == "week" else numbers
    return own.astype(f"datetime64[{_UNITS[period]}]")


def period_names(numbers: Vector, period: Period) -> pa.Array:
    names = np.datetime_as_string(period_starts(numbers, period), "m" if period == "hour" else "D")
    return pa.array(names.tolist(), pa.large_string())


def every_period(numbers: Vector, period: Period) -> Vector:
    """From the first of these to the last."""
    if not len(numbers):
        return numbers
    first, last = int(numbers.min()), int(numbers.max())
    if last - first >= _MOST_PERIODS:
        ends = " to ".join(period_names(np.array([first, last]), period).to_pylist())
        raise TooLarge(
            f"The posts run from {ends}, which is over the limit of {_MOST_PERIODS:,} {period}s. "
            "If one of those times is wrong, pass --since or --until."
        )
    return np.arange(first, last + 1)
