"""The Information Bottleneck by trying every pair: the oracle for the fast kernels."""

import numpy as np
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import entr, rel_entr

TOLERANCE = 1e-12


def _table(densities, weights):
    rows = np.array(densities.toarray() if sparse.issparse(densities) else densities, np.float64)
    weights = np.ones(len(rows)) if weights is None else np.array(weights, np.float64)
    return rows, weights / weights.sum()


def information(densities, weights=None):
    rows, weights = _table(densities, weights)
    return weights @ rel_entr(rows, weights @ rows).sum(axis=1)


def replay(densities, linkage, weights=None):
    """Before each step of `linkage`, yield the losses of all pairs: [left, right], infinite unless live."""
    leaves, shares = _table(densities, weights)
    n = len(leaves)
    rows, weights = np.pad(leaves, ((0, n - 1), (0, 0))), np.pad(shares, (0, n - 1))
    entropy, losses, live = np.zeros(2 * n - 1), np.full((2 * n - 1, 2 * n - 1), np.inf), []

    def add(node):
        a, b = weights[node], weights[live]
        mixed = (a * rows[node] + b[:, None] * rows[live]) / (a + b[:, None])
        entropy[node] = entr(rows[node]).sum()
        losses[live, node] = (a + b) * entr(mixed).sum(axis=1) - a * entropy[node] - b * entropy[live]
        live.append(node)

    for leaf in range(n):
        add(leaf)
    for node, pair in enumerate(linkage[:, :2].astype(int), n):
        yield losses
        weights[node] = weights[pair].sum()
        rows[node] = weights[pair] @ rows[pair] / weights[node]
        losses[pair, :] = losses[:, pair] = np.inf
        live.remove(pair[0])
        live.remove(pair[1])
        add(node)


def assert_greedy(densities, linkage, weights=None, forced=()):
    """Every step has the right loss and size, and the least loss unless it is among the `forced` steps."""
    n = np.shape(densities)[0]
    assert linkage.shape == (n - 1, 4)
    sizes = [1] * n
    for step, losses in enumerate(replay(densities, linkage, weights), 1):
        left, right, loss, size = linkage[step - 1]
        assert loss >= 0
        assert abs(loss - losses[int(left), int(right)]) <= TOLERANCE, step
        assert step in forced or loss <= losses.min() + TOLERANCE, step
        sizes.append(sizes[int(left)] + sizes[int(right)])
        assert size == sizes[-1]
    assert abs(linkage[:, 2].sum() - information(densities, weights)) <= 10 * TOLERANCE


def bumps(n, bins, seed, humps=2):
    """Sparse rows with a few smooth humps each: near and far pairs, as among trajectories."""
    centres = np.random.default_rng(seed).random((n, humps, 1))
    rows = np.exp(-0.5 * ((np.linspace(0, 1, bins) - centres) / 0.05) ** 2).sum(axis=1)
    rows[rows < 0.01 * rows.max(axis=1, keepdims=True)] = 0
    return rows / rows.sum(axis=1, keepdims=True)


def _crowds():
    random = np.random.default_rng(2)
    rows = bumps(40, 48, seed=2)[random.integers(0, 40, 420)]
    rows *= 1 + random.choice([0, 0, 1e-10, 3e-7, 1e-4], (420, 1)) * random.normal(size=rows.shape)
    return rows / rows.sum(axis=1, keepdims=True), None


def _lattice():
    rows = np.random.default_rng(3).integers(0, 3, (400, 7)) + np.eye(7)[0]
    return rows / rows.sum(axis=1, keepdims=True), None


def _mostly_disjoint():
    rows = sparse.block_diag(
        [*np.random.default_rng(4).dirichlet([1, 1], (230, 1)), sparse.coo_array(bumps(40, 20, seed=4))]
    )
    return sparse.csr_array(rows, dtype=np.float32), 1 + np.arange(270) % 3 // 2


# Enough rows for three levels of boxes, rounds on several threads, a new tree and a compacted buffer.
LARGE = {
    "smooth": lambda: (sparse.csr_array(bumps(520, 100, seed=0), dtype=np.float32), None),
    "weighted": lambda: (bumps(400, 50, seed=1, humps=4), np.random.default_rng(1).lognormal(0, 3, 400)),
    "crowds": _crowds,
    "lattice": _lattice,
    "mostly disjoint": _mostly_disjoint,
}


@st.composite
def problems(draw, most=40):
    """Densities and weights with zeros, copies, near copies and ties."""
    n, bins = draw(st.integers(1, most)), draw(st.sampled_from([1, 2, 3, 8, 9, 40, 70]))
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    if draw(st.booleans()):
        rows = random.integers(0, 3, (n, bins)).astype(float)
    else:
        rows = random.random((n, bins)) ** draw(st.sampled_from([1, 8, 200]))
    rows *= random.random((n, bins)) < draw(st.sampled_from([0, 0.2, 1]))
    rows[np.arange(n), random.integers(0, bins, n)] += 1
    if draw(st.booleans()):
        rows = rows[random.integers(0, draw(st.integers(1, n)), n)]
        rows *= 1 + draw(st.sampled_from([0, 0, 1e-12, 1e-7, 1e-4])) * random.integers(0, 2, rows.shape)
    rows = (rows / rows.sum(axis=1, keepdims=True)).astype(draw(st.sampled_from([np.float32, np.float64])))
    weights = draw(
        st.sampled_from(
            [None, random.integers(1, 4, n), random.random(n) + 0.01, 10 ** random.uniform(-9, 9, n)]
        )
    )
    return (sparse.csr_array(rows) if draw(st.booleans()) else rows), weights
