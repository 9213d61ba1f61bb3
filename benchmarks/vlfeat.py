"""VLFeat's agglomerative Information Bottleneck, from Debian's libvlfeat-dev, through ctypes."""

import ctypes
from ctypes import POINTER, c_double, c_uint, c_void_p
from ctypes.util import find_library

import numpy as np

from wayfold.arrays import Floats, Ints


class _State(ctypes.Structure):
    """`VlAIB` in vl/aib.h. Its accessors are inline, so the library does not export them."""

    _fields_ = (
        ("nodes", c_void_p),
        ("nentries", c_uint),
        ("beta", c_void_p),
        ("bidx", c_void_p),
        ("which", c_void_p),
        ("nwhich", c_uint),
        ("Pcx", c_void_p),
        ("Px", c_void_p),
        ("Pc", c_void_p),
        ("nvalues", c_uint),
        ("nlabels", c_uint),
        ("parents", POINTER(c_uint)),
        ("costs", POINTER(c_double)),
        ("verbosity", c_uint),
    )


def installed() -> bool:
    return find_library("vl") is not None


def aib(densities: Floats) -> tuple[Ints, Floats]:
    """The (left, right) nodes and the loss of every merge of equally weighted rows."""
    library = ctypes.CDLL(find_library("vl"))
    library.vl_aib_new.restype = POINTER(_State)
    library.vl_aib_new.argtypes = (c_void_p, c_uint, c_uint)
    joint = np.array(densities, np.float64, order="C")  # VLFeat scales and merges it in place.
    n, bins = joint.shape
    state = library.vl_aib_new(joint.ctypes.data, n, bins)
    try:
        library.vl_aib_process(state)
        parents = np.array(state.contents.parents[: 2 * n - 2])
        information = np.array(state.contents.costs[:n])
    finally:
        library.vl_aib_delete(state)
    return np.argsort(parents, kind="stable").reshape(-1, 2), -np.diff(information)
