"""Sammon's projection (1969): a point on a plane for each trajectory, and clusters as cells of that plane."""
