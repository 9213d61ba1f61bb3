"""The pieces of arithmetic that the pruning rests on."""

import numba
import numpy as np
from scipy.special import rel_entr

from wayfold.methods.ib.loss import logarithm
from wayfold.methods.ib.sketches import loss_per_distance
from wayfold.methods.lanes import load, store


@numba.njit
def logarithms(x):
    out = np.empty_like(x)
    for i in range(len(x) // 8):
        store(out, i, logarithm(load(x, i)))
    return out


@numba.njit
def rates(weights, weight):
    out = np.empty_like(weights)
    for i in range(len(weights) // 16):
        store(out, i, loss_per_distance(load(weights, i), weight))
    return out


def test_the_vector_logarithm_has_float64_precision():
    x = np.concatenate([np.geomspace(1e-300, 2, 8000), np.linspace(0.5, 1.5, 8000)])
    np.testing.assert_allclose(logarithms(x), np.log(x), rtol=1e-15)
    np.testing.assert_allclose(logarithm.py_func(x), np.log(x), rtol=1e-15)
    assert np.isfinite(logarithms(np.array([0, 5e-324] * 4))).all()


def test_no_bin_loses_less_than_its_bound():
    p = np.linspace(0, 1, 2001)[:, None] ** 3
    for b in (0.5, 1e-3, 1e-7):
        weights = np.geomspace(1e-7, 0.5, 160, dtype=np.float32)
        a = weights.astype(float)
        mean = (a * p + b * (1 - p)) / (a + b)
        loss = a * rel_entr(p, mean) + b * rel_entr(1 - p, mean)
        ratio = loss / (rates(weights, b) * (np.sqrt(p) - np.sqrt(1 - p)) ** 2)
        assert ratio.min() >= 1
        assert ratio.min(axis=0).max() < 1.002  # The bound is all but reached, at every weight.
