"""Distances between whole trajectories.

The functions are imported on first use, so that importing the parameters does not load Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wayfold.methods.distances.matrices import crosswise, pairwise

__all__ = ["crosswise", "pairwise"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.matrices"), name)
