"""traj-dist-rs, the peer for distances. Its newest build is for Python 3.13, so it runs in a process of its own."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from uv import find_uv_bin

from wayfold.arrays import Floats
from wayfold.kernels import thread_count

NAMES = {"dtw": "dtw", "frechet": "discret_frechet", "hausdorff": "hausdorff", "sspd": "sspd"}
SCRIPT = Path(__file__).with_name("traj_dist_peer.py")


def pdist(paths: list[Floats], distance: str) -> tuple[Floats, float]:
    """The condensed matrix, and the seconds of the peer's call alone, on as many threads as Wayfold uses."""
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "paths.npz"), Path(folder, "distances.npy")
        np.savez(source, points=np.concatenate(paths), starts=np.cumsum([len(path) for path in paths[:-1]]))
        seconds = subprocess.check_output(
            [find_uv_bin(), "run", "--quiet", "--script", SCRIPT, NAMES[distance], source, target],
            env=os.environ | {"RAYON_NUM_THREADS": str(thread_count())},
        )
        return np.load(target), float(seconds)
