import numpy as np
import pytest

from tests.methods.movements.plain import lettered
from wayfold.methods.movements.mining import mine
from wayfold.methods.movements.trips import Trips
from wayfold.methods.movements.validation import markov_log_likelihoods, validate


def test_the_chain_has_the_probabilities_that_its_counts_give():
    known, unknown = np.exp(markov_log_likelihoods(mine(lettered("ABC", "AB"), 2), lettered("ABC", "XA")))
    assert known == pytest.approx(2.1 / 2.4 * (2.1 / 2.4) * (1.1 / 2.5) * (1.1 / 1.5))
    assert unknown == pytest.approx(0.1 / 2.4 * (1 / 4) * (0.1 / 2.5))


def test_the_scores_of_a_case_that_can_be_checked_by_hand():
    training, test = lettered(*["ABFEC"] * 6, "ABC"), lettered("ABFEC", "ABFEC", "ABFEC", "DC")
    scores = validate(training, test, 3, "strict")
    chain = np.exp(markov_log_likelihoods(mine(training, 3), test))
    assert scores["bits_per_step"] == pytest.approx(
        -np.log2(0.8 * np.array([6, 6, 6, 0]) / 7 + 0.2 * chain).sum() / 21
    )
    assert scores["markov_bits_per_step"] == pytest.approx(-np.log2(chain).sum() / 21)
    assert scores["coverage"] == scores["recovery"] == scores["commonest_trip_recovery"] == 0.75
    assert scores["shortest_path_recovery"] == pytest.approx(0.75 / 5)
    assert (scores["unseen_pairs"], scores["recovery_unseen"]) == (0.25, 0)


def test_the_shortest_path_keeps_to_the_straight_line():
    stairs = [(0, 0), (1, 0), (1, 1), (2, 1), (3, 1), (3, 2), (4, 2)]
    corner = [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (3, 2), (4, 2)]
    scores = validate(Trips.from_cells([corner] * 5 + [stairs]), Trips.from_cells([stairs]))
    assert scores["shortest_path_recovery"] == 1 > scores["markov_recovery"]
