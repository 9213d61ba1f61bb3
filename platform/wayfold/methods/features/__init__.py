"""Numbers that describe a whole trajectory, and clustering by them."""
