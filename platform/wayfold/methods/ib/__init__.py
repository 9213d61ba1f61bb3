"""Information Bottleneck clustering.

The functions are imported on first use, so that importing the parameters does not load Numba or SciPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wayfold.methods.ib.merging import agglomerate, branch
    from wayfold.methods.ib.shortlists import Candidates, candidates

__all__ = ["Candidates", "agglomerate", "branch", "candidates"]

_HOMES = {
    "Candidates": "shortlists",
    "agglomerate": "merging",
    "branch": "merging",
    "candidates": "shortlists",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
