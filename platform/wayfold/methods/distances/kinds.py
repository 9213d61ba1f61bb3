"""The numbers by which kernels tell the distances apart."""

DTW, FRECHET, LCSS, EDR, ERP = range(5)  # Alignments.
HAUSDORFF, HAUSDORFF_FIXES, SSPD = range(5, 8)  # From each fix to the nearest part of the other path.
LOCKSTEP = 8  # The mean distance between the points of the same index.
ROUTE, DYNAMICS, COINCIDENCE = range(9, 12)  # Scans that branch on the data, and so use no lanes.

OF = dict.fromkeys(("start", "end", "start+end", "checkpoints", "timed-checkpoints"), LOCKSTEP) | {
    "route": ROUTE,
    "route+dynamics": DYNAMICS,
    "coincidence": COINCIDENCE,
    "dtw": DTW,
    "frechet": FRECHET,
    "hausdorff": HAUSDORFF,
    "hausdorff-fixes": HAUSDORFF_FIXES,
    "sspd": SSPD,
    "lcss": LCSS,
    "edr": EDR,
    "erp": ERP,
}
