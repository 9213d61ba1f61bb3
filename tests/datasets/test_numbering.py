import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from wayfold.datasets.numbering import Numbering

batches = st.lists(st.lists(st.none() | st.integers(0, 300).map(str), min_size=1, max_size=200), max_size=6)


@given(batches)
def test_ids_are_numbered_as_a_dictionary_would(batches):
    numbering, plain = Numbering(), {}
    for ids in batches:
        expected = [plain.setdefault(one, len(plain)) for one in ids]
        assert numbering.keys(pl.Series(ids, dtype=pl.String)).tolist() == expected
