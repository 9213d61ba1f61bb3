"""Ordering runs by a score or a parameter."""

from collections.abc import Sequence
from typing import Any

from wayfold.errors import WayfoldError
from wayfold.store.runs import RunRecord

SCORES = ("accuracy", "precision", "recall", "ari", "nmi", "silhouette", "retained")


def rank(runs: Sequence[RunRecord], by: str) -> list[RunRecord]:
    """The highest score first, or the lowest of anything else. Runs without the value come last."""
    values: list[dict[str, Any]] = [run.parameters | run.metrics | {"seconds": run.seconds} for run in runs]
    known = {*SCORES, *(name for one in values for name in one)}
    if runs and by not in known:
        raise WayfoldError(f"Runs cannot be sorted by {by!r}. Choose from: {', '.join(sorted(known))}.")
    having = [i for i, one in enumerate(values) if one.get(by) is not None]
    # One name may be a number in one method and text in another.
    ranked = sorted(
        having, key=lambda i: (isinstance(values[i][by], str), values[i][by]), reverse=by in SCORES
    )
    return [runs[i] for i in ranked] + [
        run for run, one in zip(runs, values, strict=True) if one.get(by) is None
    ]
