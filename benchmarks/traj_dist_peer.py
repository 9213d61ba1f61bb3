# /// script
# requires-python = ">=3.10,<3.14"
# dependencies = ["traj-dist-rs==1.0.0rc5"]
# ///
"""Times traj-dist-rs on the paths in one file, and saves its distances in another. `traj_dist.py` runs it."""

import sys
from time import perf_counter

import numpy as np
import traj_dist_rs

distance, source, target = sys.argv[1:]
saved = np.load(source)
paths = np.split(saved["points"], saved["starts"])
metric = getattr(traj_dist_rs.Metric, distance)(type_d="euclidean")
start = perf_counter()
distances = traj_dist_rs.pdist(paths, metric, parallel=True)
print(perf_counter() - start)
np.save(target, distances)
