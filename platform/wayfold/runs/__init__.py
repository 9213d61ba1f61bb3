"""Runs: queueing them, computing them on a worker, and reading what they found."""
