"""Read times as platforms and spreadsheets write them. One with no zone is in UTC."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.kernels.compiled import Vector
from tweetgraph.sources.cells import mask
from tweetgraph.text.read.records import TEXT, either, glued, where
from tweetgraph.text.read.sql import Rejected, evaluate

TIME = pa.timestamp("us", "UTC")
_WRITTEN = [
    "%a %b %d %H:%M:%S %z %Y",  # Twitter's own
    "%Y-%m-%d %H:%M:%S %z",
    "%a, %d %b %Y %H:%M:%S %z",
    "%a %b %d %H:%M:%S %Z %Y",
    *(
        f"{day}{clock}"
        for day in ("%d.%m.%Y", "%d %b %Y", "%b %d, %Y")
        for clock in (" %H:%M:%S", " %H:%M", "")
    ),
]
_CLOCKS = (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
_ISO = r"CASE WHEN regexp_matches(x, '^\d{4}[-/]\d') THEN try_cast(x AS TIMESTAMPTZ) END"
_SLASHED = r"^\d\d?[/-]\d\d?[/-]\d\d"


class Times(NamedTuple):
    values: pa.Array
    """Null where there is none, or the day could be the month."""
    day_first: pa.Array | None = None
    month_first: pa.Array | None = None
    """The two readings of dates such as 03/04/2024, if there are any."""

    @property
    def is_doubtful(self) -> Vector:
        if self.day_first is None:
            return np.zeros(len(self.values), bool)
        return mask(pc.not_equal(self.day_first, self.month_first))


def parse_times(column: pa.Array, time_format: str | None = None) -> Times:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Times(
            column.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False).cast(TIME)
        )
    if column.null_count == len(column) or pa.types.is_nested(kind):
        return Times(pa.nulls(len(column), TIME))
    if time_format:
        try:
            return Times(_by_formats(column.cast(TEXT), [time_format]))
        except Rejected as error:
            raise InputError(f"--time-format {time_format} cannot be used: {error}") from None
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return Times(_from_epoch(column))
    column = column.cast(TEXT)
    # Arrow reads a column of one standard form many times faster, and refuses any other.
    for target in (TIME, pa.timestamp("us"), pa.float64()):
        try:
            column[:1].cast(target)
            parsed = column.cast(target)
        except pa.ArrowInvalid:
            continue
        return Times(_from_epoch(parsed) if target == pa.float64() else parsed.cast(TIME))
    return _any_times(pc.utf8_trim_whitespace(column))


def _any_times(column: pa.Array) -> Times:
    values = _by_formats(column, _WRITTEN[:1])
    if values.null_count == column.null_count:
        return Times(values)
    column = where(values.is_null(), column)
    values = either(values, _from_micros(evaluate(f"epoch_us({_ISO})", column)))
    column = where(values.is_null(), column)
    is_slashed = pc.match_substring_regex(column, _SLASHED)
    numbers = where(pc.match_substring_regex(column, r"^-?\d+(\.\d+)?$"), column)
    others = _by_formats(where(pc.invert(is_slashed), column), _WRITTEN[1:])
    values = either(values, _from_epoch(numbers.cast(pa.float64())), others)
    if not is_slashed.true_count:
        return Times(values)
    slashed = pc.replace_substring(where(is_slashed, column), "-", "/", max_replacements=2)
    day_first, month_first = _both_readings(slashed)
    is_sure = pc.equal(day_first, month_first).fill_null(True)
    return Times(
        either(values, where(is_sure, either(day_first, month_first))), day_first, month_first
    )


def _both_readings(slashed: pa.Array) -> list[pa.Array]:
    """A format that fails is slow, so each distinct day and each distinct clock is tried once."""

    def micros(column: pa.Array, formats: list[str]) -> pa.Array:
        encoded = column.dictionary_encode()
        return _by_formats(encoded.dictionary, formats).cast(pa.int64()).take(encoded.indices)

    parts = pc.extract_regex(slashed, r"(?s)^(?P<day>\S+)(?P<clock>.*)")
    days, clocks = (pc.struct_field(parts, name) for name in ("day", "clock"))
    since_midnight = micros(glued("1970", clocks), [f"%Y{clock}" for clock in _CLOCKS])
    return [
        _from_micros(pc.add(micros(days, [f"{order}/%y", f"{order}/%Y"]), since_midnight))
        for order in ("%d/%m", "%m/%d")
    ]


def _by_formats(column: pa.Array, formats: list[str]) -> pa.Array:
    if column.null_count == len(column):
        return pa.nulls(len(column), TIME)
    return _from_micros(evaluate("epoch_us(try_strptime(x, ?::VARCHAR[]))", column, formats))


def _from_micros(micros: pa.Array) -> pa.Array:
    return micros.cast(pa.int64()).cast(TIME)


def _from_epoch(numbers: pa.Array) -> pa.Array:
    """In seconds, or thousandths of the unit before, whichever gives a year from 1973 to 5138."""
    values = numbers.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    # Bluesky takes any date that a client sends, so some are before 1970.
    is_time = (np.abs(values) >= 1e8) & (values > -1e11) & (values < 1e20)
    values = np.where(is_time, values, 1e8)
    micros = values * 1000.0 ** (2 - (np.log10(np.abs(values)) - 8) // 3)
    return _from_micros(pa.array(np.round(micros).astype(np.int64), mask=~is_time))


def from_snowflake(ids: pa.Array) -> pa.Array:
    """Twitter's ids have held their time since November 2010."""
    numbers = where(pc.match_substring_regex(ids, r"^(\d{15,18}|[1-8]\d{18})$"), ids).cast(
        pa.int64()
    )
    return _from_micros(pc.multiply(pc.add(pc.shift_right(numbers, 22), 1_288_834_974_657), 1000))
