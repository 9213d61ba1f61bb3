"""Agglomerative Information Bottleneck clustering."""
