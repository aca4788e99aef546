"""Looking up many chunks in one column."""

import pickle

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweetgraph.kernels.codes import Places

VALUES = {
    pa.int64(): st.integers(-3, 3) | st.integers(-(2**63), 2**63 - 1),
    pa.large_string(): st.text("aé", max_size=2) | st.text("a\0", min_size=14, max_size=20),
}


@pytest.mark.parametrize("kind", VALUES, ids=str)
@given(data=st.data())
def test_a_value_is_found_where_it_first_is_and_a_null_nowhere(kind, data):
    column, wanted = (data.draw(st.lists(VALUES[kind] | st.none())) for _ in range(2))
    wanted += column[::2]
    expected = [column.index(v) if v is not None and v in column else None for v in wanted]
    places = Places(pa.array(column, kind))
    for each in (places, pickle.loads(pickle.dumps(places))):
        assert each.of(pa.array(wanted, kind)).to_pylist() == expected
