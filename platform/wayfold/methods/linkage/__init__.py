"""Ward, average and complete linkage over any distance."""
