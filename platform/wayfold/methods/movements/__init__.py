"""Most likely movements, from the closed contiguous frequent routes of trips on a grid."""
