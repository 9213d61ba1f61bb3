"""Information Bottleneck clustering. Importing its parameters loads neither Numba nor SciPy."""

lazy from wayfold.methods.ib.merging import agglomerate, branch
lazy from wayfold.methods.ib.shortlists import Candidates, candidates

__all__ = ["Candidates", "agglomerate", "branch", "candidates"]
