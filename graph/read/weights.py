"""Read edge weights, with a decimal point or comma, and refuse those that could mean two things."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tweetgraph.files.cells import Cells
from tweetgraph.files.chunk import Kind
from tweetgraph.graph.read.ids import mask

_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_LIKE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[%s]\d{3}$"


def doubtful_marks(samples: Iterable[str], separator: str) -> str:
    """The marks that, in a value such as 1,234, might be grouping thousands in this file."""
    clear = [s for s in samples if re.match(_NUMBER, s) and not re.match(_LIKE_THOUSANDS % ".,", s)]
    has_comma, has_point = (any(mark in sample for sample in clear) for mark in ",.")
    # Locales that separate cells by semicolons write a thousand as 1.000.
    doubts_point = not has_point and (has_comma or separator == ";")
    return "," * (not has_comma) + "." * doubts_point


def settle_weights(cells: Cells, doubtful: str = ",") -> None:
    """Turn the last column into floats."""
    if cells.columns[-1].type == pa.large_string():
        if "." in doubtful or (weights := _plain_floats(cells.columns[-1])) is None:
            weights = _any_floats(cells, doubtful)
    else:
        weights = cells.columns[-1].cast(pa.float64(), safe=False)
    cells.columns[-1] = weights
    cells.reject(~np.isfinite(weights.to_numpy()), "the weight is missing, NaN or not a number")
    is_negative = cells.columns[-1].to_numpy() < 0
    cells.reject(is_negative, "the weight is negative, and weights start at 0", Kind.FATAL)


def _plain_floats(texts: pa.ChunkedArray) -> pa.ChunkedArray | None:
    try:
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


def _any_floats(cells: Cells, doubtful: str) -> pa.ChunkedArray:
    cells.columns[-1] = pc.utf8_trim_whitespace(cells.columns[-1])
    if doubtful:
        cells.reject(
            mask(pc.match_substring_regex(cells.columns[-1], _LIKE_THOUSANDS % doubtful)),
            "the weight's mark could be a decimal mark or a thousands separator. Write it "
            "without separators, or with a fourth decimal",
        )
    texts = cells.columns[-1]
    numbers = pc.if_else(pc.match_substring_regex(texts, _NUMBER), texts, None)
    return pc.replace_substring(numbers, ",", ".").cast(pa.float64())
