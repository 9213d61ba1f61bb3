"""Names for the array types used throughout."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Floats32 = NDArray[np.float32]
type Ints = NDArray[np.int64]
type Ints32 = NDArray[np.int32]
type Bools = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]
type Arrays = Mapping[str, NDArray[Any]]
