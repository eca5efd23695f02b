"""Names for the array types that the kernels share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# numba tests a signed index for being negative at every use; an unsigned one costs nothing.
Indices = NDArray[np.uint32]
