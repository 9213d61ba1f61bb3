"""Density-based clustering of whole trajectories. `clustering.optics` does it all in memory."""
