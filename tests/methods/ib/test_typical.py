import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wayfold.methods.ib.typical import typical_members


@given(st.integers(1, 30), st.integers(0, 999))
def test_the_typical_member_is_nearest_to_the_mean(count, seed):
    rng = np.random.default_rng(seed)
    rows, clusters = rng.dirichlet(np.full(9, 0.3), count).astype(np.float32), rng.integers(0, 5, count)
    for cluster, row in enumerate(typical_members(csr_array(rows), clusters, 4)):
        if cluster not in clusters:
            assert row == -1
            continue
        distances = ((np.sqrt(rows) - np.sqrt(rows[clusters == cluster].mean(axis=0))) ** 2).sum(axis=1)
        assert clusters[row] == cluster
        assert distances[row] == pytest.approx(distances[clusters == cluster].min(), abs=1e-6)
