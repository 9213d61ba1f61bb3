"""Distances between whole trajectories. Importing their parameters does not load Numba."""

lazy from wayfold.methods.distances.matrices import crosswise, pairwise

__all__ = ["crosswise", "pairwise"]
