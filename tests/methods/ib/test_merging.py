import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from numba.extending import is_jitted
from scipy import sparse
from scipy.cluster.hierarchy import is_valid_linkage

from tests.methods.ib.plain import LARGE, assert_greedy, bumps, information, problems
from wayfold.methods.ib import agglomerate, pace, pairs
from wayfold.methods.ib.search import EXACT_LOSSES


def test_the_worked_example():
    hierarchy = agglomerate([(0.5, 0.5, 0), (0.4, 0.6, 0), (0, 0.2, 0.8), (0.1, 0.1, 0.8)])
    expected = [(0, 1, 0.00252969, 2), (2, 3, 0.02157616, 2), (4, 5, 0.43002349, 4)]
    np.testing.assert_allclose(hierarchy.linkage, expected, rtol=0, atol=5e-9)
    assert hierarchy.information == pytest.approx(0.45412934, abs=5e-9)
    assert is_valid_linkage(hierarchy.linkage)


def test_a_later_merge_can_lose_less():
    hierarchy = agglomerate([(0.5, 0.5, 0), (0, 0.5, 0.5), (0.5, 0, 0.5)])
    assert hierarchy.losses == pytest.approx([0.231049, 0.174416], abs=5e-7)


def test_one_row_has_no_merges():
    assert agglomerate([[0.25, 0.75]]).linkage.shape == (0, 4)


def test_two_disjoint_rows_lose_one_bit():
    np.testing.assert_allclose(agglomerate(np.eye(2)).linkage, [(0, 1, np.log(2), 2)])


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(problems())
def test_every_merge_loses_the_least(problem):
    densities, weights = problem
    assert_greedy(densities, agglomerate(densities, weights).linkage, weights)


@pytest.mark.parametrize("name", LARGE)
def test_large_inputs_are_exact_on_any_number_of_threads(name):
    densities, weights = LARGE[name]()
    linkage = agglomerate(densities, weights, threads=1).linkage
    assert_greedy(densities, linkage, weights)
    for threads in (2, 7):
        assert np.array_equal(agglomerate(densities, weights, threads=threads).linkage, linkage)


@pytest.mark.parametrize("width", [32, 64, 128])
def test_pruning_changes_no_bit_of_the_result(width, monkeypatch):
    densities = bumps(4500, 200, seed=5, humps=3)
    expected = agglomerate(densities).linkage
    monkeypatch.setattr("wayfold.methods.ib.sketches._width", lambda *_: width)
    monkeypatch.setattr(pairs, "_FEW", 10**9)  # No rounds, and the first tree is kept to the end.
    assert np.array_equal(agglomerate(densities).linkage, expected)


def test_identical_rows_merge_first_and_in_order():
    a, b, almost_a = (0.3, 0.7), (0.9, 0.1), (0.3 + 1e-15, 0.7 - 1e-15)
    linkage = agglomerate([almost_a, a, b, a, b, a, a], [1, 2, 3, 4, 5, 6, 7]).linkage
    assert linkage[:5].tolist() == [[1, 3, 0, 2], [5, 7, 0, 3], [6, 8, 0, 4], [2, 4, 0, 2], [0, 9, 0, 5]]


def test_ties_go_to_the_lowest_nodes():
    assert agglomerate(np.eye(6)).linkage[:4, :2].tolist() == [[0, 1], [2, 3], [4, 5], [6, 7]]


def test_the_layout_of_the_input_does_not_matter():
    rows = bumps(50, 30, seed=2).astype(np.float32)
    frozen = sparse.csr_array(rows)
    for array in (frozen.data, frozen.indices, frozen.indptr):
        array.flags.writeable = False
    # Every bin is stored twice, backwards, and zeros are stored too.
    halves = np.repeat(rows[:, ::-1] / 2, 2, axis=1)
    untidy = sparse.csr_array((halves.ravel(), np.tile(np.arange(60)[::-1] // 2, 50), np.arange(51) * 60))
    expected = agglomerate(rows).linkage
    for same in (np.asfortranarray(rows), rows.tolist(), frozen, sparse.coo_matrix(rows), untidy):
        assert np.array_equal(agglomerate(same).linkage, expected)
    assert untidy.nnz == 3000


def parked(n, jitter):
    """Moving vehicles, and three crowds of parked ones that differ only by a tiny shift."""
    random = np.random.default_rng(0)
    spots = np.array([0.2, 0.5, 0.7])[random.integers(0, 3, n), None] + random.normal(0, jitter, (n, 1))
    rows = np.exp(-0.5 * ((np.linspace(0, 1, 256) - spots) / 0.004) ** 2)
    return np.vstack([bumps(500, 256, seed=0), rows / rows.sum(axis=1, keepdims=True)])


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: parked(3000, 0), id="identical"),
        pytest.param(lambda: parked(3000, 1e-12), id="equal to rounding"),
        pytest.param(lambda: parked(3000, 1e-6), id="nearly identical"),
        pytest.param(lambda: sparse.eye_array(3000), id="disjoint"),
    ],
)
def test_crowds_and_ties_take_few_exact_losses(make, monkeypatch):
    desks, blank_desk = [], pairs.blank_desk
    monkeypatch.setattr(pairs, "blank_desk", lambda *tables: desks.append(d := blank_desk(*tables)) or d)
    densities = make()
    assert agglomerate(densities).information == pytest.approx(information(densities), abs=1e-11)
    assert sum(desk.work[EXACT_LOSSES] for desk in desks) < 50 * densities.shape[0]


@pytest.mark.parametrize(
    ("densities", "weights", "message"),
    [
        (np.zeros((0, 4)), None, "at least one row"),
        (np.zeros((4, 0)), None, "one bin"),
        ([0.5, 0.5], None, r"shape \(n, bins\)"),
        ([["a", "b"]], None, "real numbers"),
        ([[1, 0], [np.nan, 1]], None, "row 1, bin 0 is nan"),
        (sparse.csr_array([[1, 0], [1.5, -0.5]]), None, "row 1, bin 1 is -0.5"),
        ([[1, 0], [np.inf, 0]], None, "row 1 sums to inf"),
        ([[1, 0], [0.5, 0.4]], None, "row 1 sums to 0.9"),
        (sparse.csr_array((2, 3)), None, "row 0 sums to 0"),
        (sparse.csr_array(([1.0], [9], [0, 1]), shape=(1, 3)), None, "outside its 3 bins"),
        (np.eye(2), [1], "each of the 2 rows"),
        (np.eye(2), [1, 0], "weight 1 is 0"),
        (np.eye(2), [-1, 1], "weight 0 is -1"),
        (np.eye(2), [1, np.nan], "weight 1 is nan"),
    ],
)
def test_bad_input_is_named(densities, weights, message):
    with pytest.raises(ValueError, match=message):
        agglomerate(densities, weights)


def test_progress_gets_the_losses_so_far_on_the_calling_thread(monkeypatch):
    monkeypatch.setattr(pace, "REPORT_SECONDS", 0)
    calls = []
    hierarchy = agglomerate(
        bumps(600, 64, seed=3),
        progress=lambda step, losses: calls.append((step, losses.copy(), threading.current_thread())),
    )
    steps = [step for step, *_ in calls]
    assert steps == sorted(steps)
    assert steps[0] == 0
    assert any(0 < step < 599 for step in steps)
    for step, losses, thread in calls:
        assert np.array_equal(losses, hierarchy.losses[:step])
        assert thread is threading.current_thread()


@pytest.mark.parametrize("at_step", [0, 100])
def test_an_exception_from_progress_ends_the_work_and_its_threads(at_step, monkeypatch):
    def cancel(step, _):
        if step >= at_step:
            raise InterruptedError

    monkeypatch.setattr(pace, "REPORT_SECONDS", 0)
    before = set(threading.enumerate())
    with pytest.raises(InterruptedError):
        agglomerate(bumps(600, 64, seed=3), threads=3, progress=cancel)
    assert set(threading.enumerate()) <= before


def test_one_small_call_compiles_all_that_a_large_one_needs():
    def variants():
        modules = [module for name, module in sys.modules.items() if name.startswith("wayfold.methods.ib.")]
        kernels = [value for module in modules for value in vars(module).values() if is_jitted(value)]
        return sum(len(kernel.signatures) for kernel in kernels)

    agglomerate(np.eye(3))
    compiled = variants()
    for make in LARGE.values():
        agglomerate(*make())
    assert variants() == compiled


def test_the_parameters_load_without_numba_or_scipy():
    code = "import sys, wayfold.methods.ib.parameters; sys.exit(bool({'numba', 'scipy'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
