"""Read edge weights, with a decimal point or comma, and refuse those that could mean two things."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.errors import InputError
from tweetgraph.kernels.compiled import Vector
from tweetgraph.sources.cells import Cells, mask
from tweetgraph.sources.faults import Kind

_NUMBER = r"^[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?$"
_LIKE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[%s]\d{3}$"
is_number = re.compile(_NUMBER, re.ASCII).match


def doubtful_marks(samples: Iterable[str], separator: str) -> str:
    """The marks that, in a value such as 1,234, might be grouping thousands in this file."""
    clear = [s for s in samples if is_number(s) and not re.match(_LIKE_THOUSANDS % ".,", s)]
    has_comma, has_point = (any(mark in sample for sample in clear) for mark in ",.")
    # Locales that separate cells by semicolons write a thousand as 1.000.
    doubts_point = not has_point and (has_comma or separator == ";")
    return ("" if has_comma else ",") + ("." if doubts_point else "")


def require_weight_type(source: str, column: pa.Field) -> None:
    if pa.types.is_nested(column.type) or pa.types.is_temporal(column.type):
        raise InputError(f"{source}: column {column.name} is the weight, and holds no numbers.")


def check_weights(cells: Cells, doubtful: str = ",") -> None:
    """Turn the weight column into floats."""
    kind = cells.columns["weight"].type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        weights = cells.columns["weight"].cast(pa.float64(), safe=False)
    else:
        cells.columns["weight"] = cells.columns["weight"].cast(pa.large_string())
        if "." in doubtful or (weights := _plain_floats(cells.columns["weight"])) is None:
            weights = _any_floats(cells, doubtful)
    cells.columns["weight"] = weights
    cells.reject(~np.isfinite(weights.to_numpy()), "the weight is missing, NaN or not a number")
    is_negative = cells.columns["weight"].to_numpy() < 0
    cells.reject(is_negative, "the weight is negative, and weights start at 0", kind=Kind.FATAL)


def _plain_floats(texts: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _any_floats(cells: Cells, doubtful: str) -> pa.ChunkedArray:
    cells.columns["weight"] = pc.utf8_trim_whitespace(cells.columns["weight"])
    if doubtful:
        cells.reject(
            mask(pc.match_substring_regex(cells.columns["weight"], _LIKE_THOUSANDS % doubtful)),
            "the weight's mark could be a decimal mark or a thousands separator",
            "Write it without separators, or with a fourth decimal.",
        )
    texts = cells.columns["weight"]
    numbers = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    return pc.replace_substring(numbers, ",", ".").cast(pa.float64())


def require_finite_sums(sums: Vector) -> None:
    if not np.isfinite(sums).all():
        raise InputError("The weights add up to more than the limit of 1.8e308. Scale them down.")
