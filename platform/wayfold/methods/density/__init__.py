"""Density-based clustering of whole trajectories."""
