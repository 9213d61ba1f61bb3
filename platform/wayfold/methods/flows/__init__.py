"""Flow maps: many trajectories summarised as moves between cells (Andrienko and Andrienko, 2011)."""
