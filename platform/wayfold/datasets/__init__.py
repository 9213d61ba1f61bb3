"""Loading, preparing and exporting datasets."""
